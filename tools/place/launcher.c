#include "place/launcher.h"

#include "base/words.h"

int ht_local_job_read(const struct ht_arguments *arguments, bool needs_rank,
                      struct ht_local_job *job)
{
    const struct ht_launch launch = ht_launch_ask();
    const char *rank = ht_flag_text(arguments, "local_rank");
    int64_t number;
    int size;

    *job = (struct ht_local_job){launch.local_rank, launch.local_size, launch.key};
    HT_TRY(ht_flag_count(arguments, "local_size", HT_MAX_LOCAL_RANKS, &size));
    if (rank && !ht_parse_integer(rank, 0, HT_MAX_LOCAL_RANKS - 1, &number))
        return ht_usage_error("--local-rank: '%s' is not a whole number from 0 to %d", rank,
                              HT_MAX_LOCAL_RANKS - 1);
    /* The flags may then count other processes than the launcher's. */
    if ((rank && number != job->rank) || (size && job->size > 0 && size != job->size))
        job->key = 0;
    job->rank = rank ? (int)number : job->rank;
    job->size = size ? size : job->size;
    if ((job->rank < 0 && needs_rank) || job->size < 1 || job->size > HT_MAX_LOCAL_RANKS)
        return ht_usage_error(
            "--place needs this rank's number and the count of ranks on its host, which the "
            "variables of Open MPI, hydra, Slurm, PALS and Flux do not give here; add "
            "--local-rank R --local-size N");
    if (job->rank >= job->size)
        return ht_usage_error("local rank %d is not one of a host's %d; check --local-rank and "
                              "--local-size",
                              job->rank, job->size);
    return HIERTOPO_SUCCESS;
}
