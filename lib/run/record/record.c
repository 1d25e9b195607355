/* The life of a recording under --record, from MPI_Init to MPI_Finalize. */
#include "comm/library.h"
#include "comm/survey/survey.h"
#include "machine/save.h"
#include "run/collectives/offer.h"
#include "run/identity.h"
#include "run/record/parts.h"
#include "run/record/summary.h"
#include "run/record/tally.h"
#include "run/record/target.h"
#include "run/run.h"
#include "run/shield.h"
#include "traffic/recording.h"

static struct ht_run_flags flags;
static MPI_Comm private_world;    /* in the program's order */
static hiertopo_machine *machine; /* on rank 0; NULL if it could not be discovered */
static struct ht_identity identity;
static int64_t first_cpu_time;

static void warn_of_machine(void)
{
    ht_warn("the recording does not say where the ranks ran: %s", hiertopo_last_error());
}

static int add_process(int rank, struct ht_traffic *part)
{
    struct ht_process_facts process = {.rank = rank};

    PMPI_Comm_rank(MPI_COMM_WORLD, &process.launched);
    ht_count_threads(&process);
    process.cpu_time -= first_cpu_time;
    return ht_traffic_add_process(part, process);
}

static int print_part(int rank, struct ht_traffic *part, FILE *file)
{
    HT_TRY(add_process(rank, part));
    if (rank == 0) {
        ht_recording_write_start(part->rank_count, file);
        part->identity = identity;
        part->identity.has_our_collectives = ht_offer_has_taken();
        part->bcast_doubles = ht_mpi_library().vendor == HT_OPEN_MPI;
    }
    if (machine && ht_machine_print(machine, &part->machine) != HIERTOPO_SUCCESS) {
        warn_of_machine();
        ht_file_set_free(&part->machine);
    }
    ht_recording_write_part(part, file);
    return HIERTOPO_SUCCESS;
}

struct sums {
    double in_mpi, in_all;
    double sent; /* flows and groups */
};

/* Collective. Over all ranks, on rank 0. */
static struct sums add_up(const struct ht_traffic *part)
{
    struct sums own = {0}, all = {0};

    HT_EACH_PHASE (phase, part) {
        own.in_mpi += phase->time_count ? (double)phase->times->in_mpi : 0;
        own.in_all += phase->time_count ? (double)phase->times->in_all : 0;
        own.sent += (double)(phase->flow_count + phase->group_count);
    }
    PMPI_Reduce(&own, &all, 3, MPI_DOUBLE, MPI_SUM, 0, private_world);
    return all;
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
static void write_recording(void)
{
    struct ht_traffic traffic;
    struct ht_memory_file part;
    int status = HIERTOPO_SUCCESS;
    int rank;

    PMPI_Comm_rank(private_world, &rank);

    bool is_complete = ht_summarize(private_world, &traffic) == HIERTOPO_SUCCESS;
    const struct sums sums = add_up(&traffic);
    ht_memory_file_open(&part);
    is_complete &= part.file && print_part(rank, &traffic, part.file) == HIERTOPO_SUCCESS;
    if (rank == 0)
        status = check_at_end(sums.sent > 0);
    status = ht_parts_write(private_world, flags.record, &part, is_complete, status);
    if (rank == 0 && status != HIERTOPO_SUCCESS)
        ht_warn("the recording is not written to %s: %s", flags.record, hiertopo_last_error());
    else if (rank == 0 && !*flags.traffic)
        ht_say("recorded %d ranks in %s: %.0f%% of %.3g s in MPI", traffic.rank_count, flags.record,
               100 * sums.in_mpi / sums.in_all, sums.in_all / traffic.rank_count / 1e9);
    ht_traffic_free(&traffic);
}

static void finish(void *unused)
{
    (void)unused;
    write_recording();
    ht_tally_stop();
    ht_coarse_time_stop();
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
    identity = ht_identity_find();
    return true;
}

void ht_run_start_counting(MPI_Comm world)
{
    struct ht_process_facts process;

    ht_count_threads(&process);
    ht_coarse_time_start();
    PMPI_Barrier(private_world);
    first_cpu_time = process.cpu_time;
    ht_tally_start(world);
}
