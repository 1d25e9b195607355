/* The report of the mode `node`, in which no rank knows the whole job. */
#include "comm/reorder/order.h"
#include "map/order.h"

enum {
    BEFORE,
    AFTER,
    LEAVING,
    SUM_COUNT
};

#define HALF ((int64_t)1 << 32)

static int too_large(void)
{
    return ht_fail(HIERTOPO_ERR_LIMIT, "J of all hosts together is more than 2^63 - 1; "
                                       "scale the weights or the costs down");
}

/* MPI_SUM overflows silently, so the upper and lower halves are added apart. */
static int add_up(const struct ht_comm *comm, int64_t sums[SUM_COUNT])
{
    int64_t mine[SUM_COUNT][2];
    int64_t all[SUM_COUNT][2];

    for (int i = 0; i < SUM_COUNT; i++) {
        mine[i][0] = sums[i] / HALF;
        mine[i][1] = sums[i] % HALF;
    }

    HT_TRY_MPI(MPI_Allreduce(mine, all, 2 * SUM_COUNT, MPI_INT64_T, MPI_SUM, comm->mpi));
    for (int i = 0; i < SUM_COUNT; i++)
        if (__builtin_mul_overflow(all[i][0], HALF, &sums[i]) ||
            __builtin_add_overflow(sums[i], all[i][1], &sums[i]))
            return too_large();
    return HIERTOPO_SUCCESS;
}

int ht_add_up_hosts(const struct ht_comm *comm, hiertopo_map_report *result, int64_t *leaving)
{
    int64_t sums[SUM_COUNT] = {
        [BEFORE] = result->cost_before, [AFTER] = result->cost_after, [LEAVING] = *leaving};
    int64_t outside;
    int64_t cost;
    const bool is_leader = result->size > 0;
    int mine[] = {result->kept, is_leader && result->kept == HIERTOPO_KEPT_NOT};
    int all[HT_COUNT(mine)];

    /* A higher reason says more: that some host tried outranks that another had nothing to do. */
    HT_TRY_MPI(MPI_Allreduce(mine, all, HT_COUNT(mine), MPI_INT, MPI_MAX, comm->mpi));
    HT_TRY(add_up(comm, sums));

    /* The network is not looked at, so all hosts count as equally far apart, and no time is
     * predicted. */
    if (__builtin_mul_overflow(sums[LEAVING], comm->options.costs[HT_COST_HOST], &outside) ||
        __builtin_add_overflow(outside, sums[BEFORE], &cost))
        return too_large();
    ht_report_old_order(result, cost, true, all[0] == HIERTOPO_KEPT_FLAT);
    if (__builtin_add_overflow(outside, sums[AFTER], &result->cost_after))
        return too_large();
    if (all[1] || all[0] == HIERTOPO_KEPT_SLOWER)
        result->kept = all[1] ? HIERTOPO_KEPT_NOT : HIERTOPO_KEPT_SLOWER;
    result->before = result->after = (hiertopo_prediction){0};
    *leaving = sums[LEAVING];
    return HIERTOPO_SUCCESS;
}
