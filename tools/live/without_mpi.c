#include "live/live.h"

#define DESCRIBE "describe the job with --hosts, --ranks or --placement"

int ht_require_mpi(const char *what, const char *instead)
{
    return ht_fail(HIERTOPO_ERR_MPI,
                   "%s needs MPI, and this hiertopo was built without it (-Dmpi=none); %s", what,
                   instead);
}

bool ht_live_has_joined(void)
{
    return false;
}

int ht_live_machine(const struct ht_arguments *arguments, int flags, hiertopo_machine **machine)
{
    (void)arguments, (void)flags;
    *machine = NULL;
    return ht_require_mpi("looking at a running job", DESCRIBE);
}

int ht_live_verdicts(const struct ht_arguments *arguments, const struct ht_hint *hint, int *size,
                     struct ht_verdict **verdicts)
{
    (void)arguments, (void)hint;
    *size = 0;
    *verdicts = NULL;
    return ht_require_mpi("asking running processes", "choose another hint");
}

int ht_live_probe(const struct ht_arguments *arguments, const char *path, int seconds)
{
    (void)arguments, (void)path, (void)seconds;
    return ht_require_mpi("probe", "describe the network with --network and --rates");
}
