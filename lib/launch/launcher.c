#include "launch/launcher.h"

#include "base/integers.h"
#include "base/status.h"
#include "base/words.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* -1 if it is not set to a count. */
static int number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    int64_t number;

    return text && ht_parse_integer(text, 0, INT_MAX, &number) ? (int)number : -1;
}

bool ht_slurm_next_count(const char **list, long *tasks, long *nodes)
{
    char *end;

    *tasks = strtol(*list, &end, 10);
    *nodes = 1;
    if (strncmp(end, "(x", 2) == 0 && ((*nodes = strtol(end + 2, &end, 10)) < 1 || *end++ != ')'))
        return false;
    *list = end + (*end == ',');
    return *tasks >= 1 && *tasks <= INT_MAX;
}

static int slurm_size(void)
{
    const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    long tasks, nodes;

    list = list ? list : getenv("SLURM_TASKS_PER_NODE");
    if (!list)
        return number_in("SLURM_NTASKS_PER_NODE");
    for (long node = number_in("SLURM_NODEID"); ht_slurm_next_count(&list, &tasks, &nodes);
         node -= nodes)
        if (node < nodes)
            return (int)tasks;
    return -1;
}

/* Flux gives only the totals. It deals out blocks, of which the first may have one task more. */
static int flux_size(void)
{
    int tasks = number_in("FLUX_JOB_SIZE");
    int nodes = number_in("FLUX_JOB_NNODES");

    if (tasks < 1 || nodes < 1 || tasks < nodes)
        return -1;

    int share = tasks / nodes;
    if (tasks % nodes == 0)
        return share;

    int first = number_in("FLUX_TASK_RANK") - number_in("FLUX_TASK_LOCAL_ID");
    int in_longer = tasks % nodes * (share + 1);
    if (first < in_longer)
        return first >= 0 && first % (share + 1) == 0 ? share + 1 : -1;
    return (first - in_longer) % share == 0 ? share : -1;
}

/* Older releases leave it to their PMI. */
static int pals_size(void)
{
    return number_in(getenv("PALS_LOCAL_SIZE") ? "PALS_LOCAL_SIZE" : "PMI_LOCAL_SIZE");
}

/* A batch script and an interactive shell are task 0 too, and an unknown launcher would pass that
 * on to all. Their step, if they have one, has a number beyond INT_MAX. */
static bool is_slurm_shell(void)
{
    if (number_in("SLURM_PROCID") > 0 || number_in("SLURM_LOCALID") > 0)
        return false;
    if (getenv("SLURM_STEP_ID"))
        return number_in("SLURM_STEP_ID") < 0 || getenv("SLURM_PTY_PORT");
    return !getenv("SLURM_STEP_TASKS_PER_NODE") &&
           (getenv("SLURM_JOB_ID") || !getenv("SLURM_LOCALID"));
}

/* One that runs inside another's job comes first, since it passes on that one's variables. */
static const struct launcher {
    const char *local_rank, *local_size;
    int (*compute_size)(void); /* where no variable holds it */
    const char *rank, *size;   /* NULL where it leaves them to PMI */
    const char *keys[3];       /* what tells its jobs and hosts apart; the first must be set */
} launchers[] = {
    // clang-format off
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", NULL, "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "PMIX_HOSTNAME"}},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS", NULL, NULL, NULL, {"PMI_PORT"}},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", NULL, "MV2_COMM_WORLD_RANK",
     "MV2_COMM_WORLD_SIZE", {"MPIRUN_ID"}},
    {"PALS_LOCAL_RANKID", NULL, pals_size, "PALS_RANKID", NULL, {"PALS_APID", "PALS_NODEID"}},
    {"FLUX_TASK_LOCAL_ID", NULL, flux_size, "FLUX_TASK_RANK", "FLUX_JOB_SIZE",
     {"FLUX_JOB_ID", "FLUX_URI"}},
    {"SLURM_LOCALID", NULL, slurm_size, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
     {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_NODEID"}},
    // clang-format on
};

static const struct launcher *const slurm = &launchers[HT_COUNT(launchers) - 1];

/* Hydra's proxy on this host is at the other end of PMI_FD. 0 if there is none. */
static pid_t find_proxy(void)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;

    if (getsockopt(number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    return proxy.pid;
}

static uint64_t key_of(const struct launcher *launcher)
{
    uint64_t key = 0;

    /* Hydra names no job. */
    if (!getenv(launcher->keys[0]))
        return find_proxy() > 0 ? ht_hash((uint64_t)find_proxy()) : 0;
    for (size_t i = 0; i < HT_COUNT(launcher->keys) && launcher->keys[i]; i++) {
        key = ht_hash(key);
        for (const char *text = getenv(launcher->keys[i]); text && *text; text++)
            key = ht_hash(key ^ (unsigned char)*text);
    }
    return key;
}

static const struct launcher *find_launcher(void)
{
    for (const struct launcher *at = launchers; at <= slurm; at++)
        if (getenv(at->local_rank) || number_in(at->rank) >= 0)
            return at;
    return NULL;
}

struct ht_launch ht_launch_read(void)
{
    const struct launcher *at = find_launcher();
    struct ht_launch launch = {-1, -1, -1, -1, 0};

    if (at)
        launch.local_size = at->local_size ? number_in(at->local_size) : at->compute_size();
    if (at && !(at == slurm && is_slurm_shell()))
        launch = (struct ht_launch){number_in(at->rank), number_in(at->size),
                                    number_in(at->local_rank), launch.local_size, key_of(at)};

    /* An unknown launcher speaks PMI too, and may have had srun start its daemons. */
    const int pmi_rank = number_in(getenv("PMI_RANK") ? "PMI_RANK" : "PMIX_RANK");
    if (pmi_rank >= 0 && (launch.rank < 0 || at == slurm))
        launch.rank = pmi_rank;
    if (launch.size < 0)
        launch.size = number_in("PMI_SIZE");
    return launch;
}

bool ht_is_later_rank(void)
{
    return ht_launch_read().rank > 0;
}

int ht_launch_check_world(int world_size)
{
    const struct ht_launch launch = ht_launch_read();

    if (world_size > 1 || (launch.rank <= 0 && launch.size <= 1))
        return HIERTOPO_SUCCESS;
    return ht_fail(HIERTOPO_ERR_MPI, "the launcher started several ranks, but MPI sees each alone: "
                                     "use the launcher of the MPI that hiertopo was built for");
}

/* A script between Hydra and us may have its own way to go on. */
void ht_launch_abort(int exit_status)
{
    if (!getenv("MPI_LOCALNRANKS") || find_proxy() != getppid())
        return;
    sleep(1); /* for the messages of all ranks that fail, which the abort would cut off */
    dprintf(number_in("PMI_FD"), "cmd=abort exitcode=%d\n", exit_status);
}
