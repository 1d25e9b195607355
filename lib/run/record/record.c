/* The life of a recording under --record, from MPI_Init to MPI_Finalize. */
#include "comm/library.h"
#include "comm/survey/survey.h"
#include "machine/save.h"
#include "run/record/parts.h"
#include "run/record/stopwatch.h"
#include "run/record/tally.h"
#include "run/record/target.h"
#include "run/run.h"
#include "run/shield.h"
#include "traffic/recording.h"

static struct ht_run_flags flags;
static MPI_Comm private_world;    /* in the program's order */
static hiertopo_machine *machine; /* on rank 0; NULL if it could not be discovered */
static int64_t start;

/* The totals are sorted, so those of a group follow each other. */
static int add_totals(const struct ht_tally *tally, int rank, struct ht_traffic *traffic)
{
    int last_group = -1;

    for (size_t i = 0; i < tally->totals.count; i++) {
        const struct ht_entry *total = &tally->totals.entries[i];
        const struct ht_volume volume = {total->number, total->terms};
        const struct ht_what what = ht_what_of(total->key);

        if (what.way != HT_ON_GROUP) {
            HT_TRY(what.way == HT_SENT ? ht_traffic_add_pair(traffic, rank, what.rank, volume)
                                       : ht_traffic_add_pair(traffic, what.rank, rank, volume));
            continue;
        }
        if (what.group != last_group)
            HT_TRY(ht_traffic_add_group(traffic, tally->groups[what.group].size,
                                        tally->groups[what.group].members));
        last_group = what.group;
        HT_TRY(ht_traffic_add_collective(
            traffic,
            (struct ht_collective){what.collective, what.rank, volume.bytes, volume.messages}));
    }
    return HIERTOPO_SUCCESS;
}

/* Threads that are in MPI at once may add up to more than the whole. */
static struct ht_rank_time time_of(int rank)
{
    int64_t in_all = ht_exact_time() - start;
    int64_t in_mpi = ht_time_in_mpi;

    return (struct ht_rank_time){rank, in_mpi < in_all ? in_mpi : in_all, in_all};
}

static void warn_of_machine(void)
{
    ht_warn("the recording does not say where the ranks ran: %s", hiertopo_last_error());
}

static int print_part(const struct ht_tally *tally, struct ht_rank_time time,
                      struct ht_traffic *traffic, FILE *file)
{
    HT_TRY(ht_traffic_add_time(traffic, time));
    HT_TRY(add_totals(tally, time.rank, traffic));
    if (time.rank == 0)
        ht_recording_write_start(traffic->rank_count, file);
    traffic->bcast_doubles = time.rank == 0 && ht_mpi_library().vendor == HT_OPEN_MPI;
    if (machine && ht_machine_print(machine, &traffic->machine) != HIERTOPO_SUCCESS) {
        warn_of_machine();
        ht_file_set_free(&traffic->machine);
    }
    ht_recording_write_part(traffic, file);
    return HIERTOPO_SUCCESS;
}

/* On rank 0. The program may have written the file meanwhile. */
static int check_at_end(bool has_traffic)
{
    HT_TRY(ht_target_check(flags.record));
    if (ht_target_guard(flags.record) && !has_traffic)
        return ht_fail(HIERTOPO_ERR_FILE, "this run sent nothing, so the earlier one stays");
    return HIERTOPO_SUCCESS;
}

/* Collective. */
static void write_recording(const struct ht_tally *tally, bool is_complete)
{
    struct ht_traffic traffic = {0};
    struct ht_memory_file part;
    int status = HIERTOPO_SUCCESS;
    double sums[3];
    int rank;

    PMPI_Comm_rank(private_world, &rank);
    PMPI_Comm_size(private_world, &traffic.rank_count);

    const struct ht_rank_time time = time_of(rank);
    PMPI_Reduce((double[]){(double)time.in_mpi, (double)time.in_all, (double)tally->totals.count},
                sums, 3, MPI_DOUBLE, MPI_SUM, 0, private_world);
    ht_memory_file_open(&part);
    is_complete &= part.file && print_part(tally, time, &traffic, part.file) == HIERTOPO_SUCCESS;
    if (rank == 0)
        status = check_at_end(sums[2] > 0);
    status = ht_parts_write(private_world, flags.record, &part, is_complete, status);
    if (rank == 0 && status != HIERTOPO_SUCCESS)
        ht_warn("the recording is not written to %s: %s", flags.record, hiertopo_last_error());
    else if (rank == 0 && !*flags.traffic)
        ht_say("recorded %d ranks in %s: %.0f%% of %.3g s in MPI", traffic.rank_count, flags.record,
               100 * sums[0] / sums[1], sums[1] / traffic.rank_count / 1e9);
    ht_traffic_free(&traffic);
}

static void finish(void *unused)
{
    struct ht_tally tally;
    bool is_complete = ht_tally_stop(&tally);

    (void)unused;
    write_recording(&tally, is_complete);
    ht_coarse_time_stop();
    ht_tally_free(&tally);
    hiertopo_machine_free(machine);
    PMPI_Comm_free(&private_world);
}

static int at_finalize(MPI_Comm self, int keyval, void *value, void *state)
{
    (void)self, (void)keyval, (void)value, (void)state;
    ht_shielded(finish, NULL);
    return MPI_SUCCESS;
}

/* On rank 0. It is better known before the run than after. */
static bool can_record(void)
{
    int status =
        flags.is_other_jobs && ht_same_file(flags.traffic, flags.record)
            ? ht_fail(HIERTOPO_ERR_FILE, "%s is another job's, so it is not replaced", flags.record)
            : ht_target_check(flags.record);

    if (status != HIERTOPO_SUCCESS)
        ht_warn("nothing is recorded: %s", hiertopo_last_error());
    return status == HIERTOPO_SUCCESS;
}

static int find_machine(void)
{
    struct ht_comm comm;

    int status = ht_comm_open(private_world, MPI_INFO_NULL, &comm);
    if (status == HIERTOPO_SUCCESS)
        status = ht_survey_machine(&comm, HT_SURVEY_XML | HT_SURVEY_DEVICES, &machine);
    ht_comm_close(&comm);
    return status;
}

bool ht_run_record(MPI_Comm world, const struct ht_run_flags *given)
{
    int rank;

    flags = *given;
    if (ht_quiet_copy(world, &private_world) != MPI_SUCCESS)
        return false;
    PMPI_Comm_rank(private_world, &rank);

    int is_wanted = rank == 0 && can_record();
    PMPI_Bcast(&is_wanted, 1, MPI_INT, 0, private_world);
    if (!is_wanted) {
        PMPI_Comm_free(&private_world);
        return false;
    }

    if (find_machine() != HIERTOPO_SUCCESS && rank == 0)
        warn_of_machine();
    ht_when_freed(MPI_COMM_SELF, at_finalize);
    ht_coarse_time_start();
    start = ht_exact_time();
    return true;
}
