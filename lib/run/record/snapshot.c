#include "run/record/snapshot.h"

#include "run/record/ranks.h"
#include "run/record/stopwatch.h"
#include "run/shield.h"
#include "run/world.h"

/* In nanoseconds. The first comes later in a large job, where it takes longer. */
#define FIRST_WAIT INT64_C(3000000000)
#define FIRST_WAIT_PER_RANK 5000000

/* The next comes when the run is so many times as long, and has lasted so many times as long as the
 * last one took. */
#define GROWTH 4
#define RARITY 200

static MPI_Comm private_world;
static int world_size;
static int thread_level; /* the highest of any rank */
static void (*write_snapshot)(void *cut);
static int64_t collectives, next_question, forced_cut;
static int64_t start, next_time; /* those of rank 0 count */

void ht_snapshots_start(MPI_Comm comm, int64_t cut, void write(void *cut))
{
    private_world = comm;
    PMPI_Comm_size(comm, &world_size);
    PMPI_Query_thread(&thread_level);
    PMPI_Allreduce(MPI_IN_PLACE, &thread_level, 1, MPI_INT, MPI_MAX, comm);
    write_snapshot = write;
    forced_cut = cut;
    start = ht_exact_time();
    next_time = FIRST_WAIT + FIRST_WAIT_PER_RANK * (int64_t)world_size;
}

/* A program may count on a broadcast or a reduce not to wait, although MPI does not promise it. */
static bool waits_for_all(const struct ht_call *call)
{
    const enum ht_collective_kind kind = call->collective;

    if (kind != HT_ALLREDUCE && kind != HT_ALLGATHER && kind != HT_ALLTOALL &&
        kind != HT_REDUCE_SCATTER_BLOCK)
        return kind == HT_BARRIER;
    return call->received.count > 0;
}

/* Threads may use other communicators in any order, and free them at any time. */
static bool has_all_ranks(MPI_Comm comm)
{
    int is_inter = 1;
    int size = 0;

    if (comm == ht_world || thread_level == MPI_THREAD_MULTIPLE)
        return comm == ht_world;
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_test_inter(comm, &is_inter);
    return size == world_size && !is_inter && ht_group_number(comm) != HT_RANK_OUTSIDE;
}

void ht_snapshot_consider(const struct ht_call *call)
{
    if (!waits_for_all(call) || !has_all_ranks(call->comm) ||
        (++collectives < next_question && collectives != forced_cut))
        return;

    const int64_t now = ht_exact_time() - start;
    int is_time = now >= next_time || collectives == forced_cut;

    /* Asking ever more rarely costs ten short broadcasts for each tenfold length of the run. */
    next_question = collectives + collectives / 4 + 1;
    PMPI_Bcast(&is_time, 1, MPI_INT, 0, private_world);
    if (!is_time)
        return;
    ht_shielded(write_snapshot, &collectives);

    const int64_t taken = ht_exact_time() - start - now;
    next_time = GROWTH * now > RARITY * taken ? GROWTH * now : RARITY * taken;
}
