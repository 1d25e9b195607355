/* The life of a recording under --record, from MPI_Init to MPI_Finalize. */
#include "comm/survey/survey.h"
#include "machine/save.h"
#include "run/record/parts.h"
#include "run/record/stopwatch.h"
#include "run/record/tally.h"
#include "run/run.h"
#include "traffic/recording.h"

#include <string.h>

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

/* Asked at run time, since a build for the standard ABI runs on either MPI. */
static bool is_open_mpi(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;

    PMPI_Get_library_version(version, &length);
    return strstr(version, "Open MPI");
}

static int print_part(const struct ht_tally *tally, struct ht_rank_time time,
                      struct ht_traffic *traffic, FILE *file)
{
    HT_TRY(ht_traffic_add_time(traffic, time));
    HT_TRY(add_totals(tally, time.rank, traffic));
    if (time.rank == 0)
        ht_recording_write_start(traffic->rank_count, file);
    traffic->bcast_doubles = time.rank == 0 && is_open_mpi();
    if (machine && ht_machine_print(machine, &traffic->machine) != HIERTOPO_SUCCESS) {
        warn_of_machine();
        ht_file_set_free(&traffic->machine);
    }
    ht_recording_write_part(traffic, file);
    return HIERTOPO_SUCCESS;
}

/* Collective. */
static void write_recording(const struct ht_tally *tally, bool is_complete)
{
    struct ht_traffic traffic = {0};
    struct ht_memory_file part;
    double sums[2];
    int rank;

    PMPI_Comm_rank(private_world, &rank);
    PMPI_Comm_size(private_world, &traffic.rank_count);

    const struct ht_rank_time time = time_of(rank);
    PMPI_Reduce((double[]){(double)time.in_mpi, (double)time.in_all}, sums, 2, MPI_DOUBLE, MPI_SUM,
                0, private_world);
    ht_memory_file_open(&part);
    is_complete &= part.file && print_part(tally, time, &traffic, part.file) == HIERTOPO_SUCCESS;
    if (ht_parts_write(private_world, flags.record, &part, is_complete, ht_recording_write_end) &&
        rank == 0 && !*flags.traffic)
        ht_say("recorded %d ranks in %s: %.0f%% of %.3g s in MPI", traffic.rank_count, flags.record,
               100 * sums[0] / sums[1], sums[1] / traffic.rank_count / 1e9);
    ht_traffic_free(&traffic);
}

static int finish(MPI_Comm self, int keyval, void *value, void *state)
{
    struct ht_tally tally;
    bool is_complete = ht_tally_stop(&tally);

    (void)self, (void)keyval, (void)value, (void)state;
    write_recording(&tally, is_complete);
    ht_coarse_time_stop();
    ht_tally_free(&tally);
    hiertopo_machine_free(machine);
    PMPI_Comm_free(&private_world);
    return MPI_SUCCESS;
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

    int is_wanted = rank == 0 && ht_can_record(flags.record);
    PMPI_Bcast(&is_wanted, 1, MPI_INT, 0, private_world);
    if (!is_wanted) {
        PMPI_Comm_free(&private_world);
        return false;
    }

    if (find_machine() != HIERTOPO_SUCCESS && rank == 0)
        warn_of_machine();
    ht_when_freed(MPI_COMM_SELF, finish);
    ht_coarse_time_start();
    start = ht_exact_time();
    return true;
}
