#include "base/output.h"
#include "base/status.h"
#include "comm/comm.h"
#include "launch/launcher.h"
#include "machine/node.h"
#include "plan/decide.h"
#include "run/faults.h"
#include "run/handover.h"
#include "run/network.h"
#include "run/run.h"
#include "run/shield.h"
#include "run/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_path(const char *variable, char path[PATH_MAX])
{
    const char *value = getenv(variable);

    snprintf(path, PATH_MAX, "%s", value ? value : "");
}

/* In thousandths, since the program may have chosen a locale with another decimal point. */
static double read_number(const char *variable, double initial)
{
    const char *value = getenv(variable);

    return value ? (double)strtoll(value, NULL, 10) / 1000 : initial;
}

static void read_flags(struct ht_run_flags *flags)
{
    read_path(HT_RUN_PREFIX "traffic", flags->traffic);
    read_path(HT_RUN_PREFIX "record", flags->record);
    flags->collectives = getenv(HT_RUN_PREFIX "collectives");
    flags->learns = !*flags->traffic && !*flags->record && !flags->collectives;
    flags->dry_run = getenv(HT_RUN_PREFIX "dry_run");
    flags->min_gain = read_number(HT_RUN_PREFIX "min_gain", HT_DEFAULT_MIN_GAIN);
    flags->wait = read_number(HT_RUN_PREFIX "wait", HT_DEFAULT_WAIT);
}

static int check_job(const struct ht_comm *comm)
{
    HT_TRY(ht_launch_check_world(comm->size));
    HT_TRY(ht_agree(comm, ht_hwloc_check()));
    return ht_agree(comm, ht_world_check_reach());
}

static bool can_start(MPI_Comm private_world)
{
    struct ht_comm comm;

    int status = ht_comm_open_plain(private_world, &comm);
    if (status == HIERTOPO_SUCCESS)
        status = check_job(&comm);
    if (status != HIERTOPO_SUCCESS && (comm.size > 1 ? comm.rank == 0 : !ht_is_later_rank()))
        ht_warn("%s; it runs as without hiertopo", hiertopo_last_error());
    ht_comm_close(&comm);
    return status == HIERTOPO_SUCCESS;
}

/* On rank 0, and else it is true. */
static bool may_record(const struct ht_run_flags *flags)
{
    if (!flags->is_other_jobs || !ht_same_file(flags->traffic, flags->record))
        return true;
    ht_warn("nothing is recorded: %s is another job's, so it is not replaced", flags->record);
    return false;
}

static struct ht_run_steps follow_flags(MPI_Comm private_world, struct ht_run_flags *flags)
{
    struct ht_run_steps steps = {.world = MPI_COMM_WORLD, .takes_collectives = flags->collectives};

    if (flags->collectives && !flags->dry_run)
        ht_network_for_collectives(private_world);
    if (*flags->traffic)
        steps.world = ht_run_renumber(private_world, flags);
    steps.records = *flags->record && may_record(flags);
    PMPI_Bcast(&steps.records, 1, MPI_C_BOOL, 0, private_world);
    memcpy(steps.recorder.path, flags->record, sizeof flags->record);
    steps.recorder.is_quiet = *flags->traffic;
    return steps;
}

static void prepare(MPI_Comm private_world, struct ht_run_flags *flags)
{
    const struct ht_run_steps steps =
        flags->learns ? ht_run_learn(private_world, flags) : follow_flags(private_world, flags);

    if (steps.takes_collectives)
        ht_run_take_collectives(private_world, flags);
    if (steps.world != MPI_COMM_WORLD) {
        ht_world_replace(steps.world);
        ht_faults_start();
    }
    if (steps.records)
        ht_record_start(steps.world, &steps.recorder);
}

/* Collective. */
static bool is_meant(double wait, bool is_inherited)
{
    int any_is_inherited = is_inherited;
    MPI_Request request;
    int rank;

    if (ht_is_spawned())
        return false;
    PMPI_Iallreduce(MPI_IN_PLACE, &any_is_inherited, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    ht_wait_for_all(&request, wait,
                    "Start every program of the job through 'hiertopo run', and link each to a "
                    "shared MPI library; or allow more time with --wait");
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (any_is_inherited && !is_inherited && rank == 0)
        ht_warn("the launcher must start hiertopo once for each rank, and not the reverse; it runs "
                "as without hiertopo");
    return !any_is_inherited;
}

static void start(void *unused)
{
    const bool is_inherited = ht_handover_is_inherited();
    struct ht_run_flags flags = {0};
    MPI_Comm private_world;

    (void)unused;
    read_flags(&flags);
    ht_handover_undo();
    if (!is_meant(flags.wait, is_inherited) ||
        ht_quiet_copy(MPI_COMM_WORLD, &private_world) != MPI_SUCCESS)
        return;
    PMPI_Bcast(&flags, sizeof flags, MPI_BYTE, 0, private_world);
    if (can_start(private_world))
        prepare(private_world, &flags);
    PMPI_Comm_free(&private_world);
}

/* Acts once: a tool's MPI_Init may come by a second time, as PMPI_Init. */
static int after_init(int code)
{
    if (code == MPI_SUCCESS && getenv(HT_RUN_MPI))
        ht_shielded(start, NULL);
    return code;
}

int ht_run_init(int next(int *, char ***), int *argc, char ***argv)
{
    ht_watcher_tell(HT_WATCH_OVER);
    return after_init(next(argc, argv));
}

int ht_run_init_thread(int next(int *, char ***, int, int *), int *argc, char ***argv, int required,
                       int *provided)
{
    ht_watcher_tell(HT_WATCH_OVER);
    return after_init(next(argc, argv, required, provided));
}
