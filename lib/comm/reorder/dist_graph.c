/* Both forms of a distributed graph. Each first brings old rank k the lists of vertex k; from
 * there on they are the same. */
#include "base/alloc.h"
#include "comm/reorder/arguments.h"
#include "comm/reorder/lists.h"
#include "comm/reorder/move.h"
#include "comm/reorder/order.h"
#include "comm/reorder/record.h"
#include "comm/reorder/vote.h"

struct call {
    struct ht_comm comm;
    MPI_Info info;
    bool reorder;
    MPI_Comm *newcomm;
    bool weighted;
    struct ht_lists lists;
};

static int open_call(MPI_Comm comm, MPI_Info info, int reorder, MPI_Comm *newcomm,
                     struct call *call)
{
    *call = (struct call){.info = info, .reorder = reorder != 0, .newcomm = newcomm};
    if (newcomm)
        *newcomm = MPI_COMM_NULL;
    return ht_order_open(comm, info, &call->comm);
}

static void close_call(struct call *call)
{
    free(call->lists.words);
    ht_comm_close(&call->comm);
}

static struct ht_list list_of(int degree, const int ranks[], const int weights[])
{
    return (struct ht_list){degree, ranks, weights == MPI_UNWEIGHTED ? NULL : weights};
}

/* A list without edges has no say, whatever it passes for their weights. */
static enum ht_vote has_weights(struct ht_list list)
{
    return list.degree == 0 ? HT_VOTE_EITHER : list.weights ? HT_VOTE_YES : HT_VOTE_NO;
}

/* Collective. `status` is that of this rank's own checks. `says_unweighted` counts only in a graph
 * without any edge. */
static int agree_on_arguments(struct call *call, int status, enum ht_vote weighted,
                              bool says_unweighted)
{
    const struct ht_comm *comm = &call->comm;

    if (status == HIERTOPO_SUCCESS && !call->newcomm)
        status = ht_fail(HIERTOPO_ERR_ARG, "newcomm is NULL");
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_vote(comm, call->reorder ? HT_VOTE_YES : HT_VOTE_NO, "reorder = 0",
                         "reorder = 1", NULL);
    if (status == HIERTOPO_SUCCESS)
        status = ht_vote(comm, weighted, "MPI_UNWEIGHTED", "weights", &weighted);
    if (status == HIERTOPO_SUCCESS && weighted == HT_VOTE_EITHER)
        status = ht_vote(comm, says_unweighted ? HT_VOTE_NO : HT_VOTE_EITHER, "", "", &weighted);
    call->weighted = weighted != HT_VOTE_NO;
    return status;
}

static int find_order(const struct call *call, struct ht_order *order)
{
    const struct ht_comm *comm = &call->comm;
    const struct ht_list out = ht_lists_side(call->lists, HT_OUT);
    struct ht_edge *edges;

    int status = ht_agree(comm, HT_ALLOC(edges, out.degree));
    if (status == HIERTOPO_SUCCESS) {
        for (int i = 0; i < out.degree; i++)
            edges[i] = (struct ht_edge){comm->rank, out.ranks[i], out.weights[i]};
        status = ht_order_find(comm, edges, out.degree, order);
    }
    free(edges);
    return status;
}

/* The lists name roles, which are the new ranks, so they change hands as they are. */
static int pass_lists_on(struct call *call, const struct ht_order *order)
{
    const struct ht_route route = {.to = order->heir, .from = order->new_rank};
    const struct ht_buffer sent = {call->lists.words, (MPI_Count)ht_lists_word_count(call->lists),
                                   MPI_INT};
    struct ht_buffer received;

    int status = ht_move_alloc(&call->comm, route, &sent, &received);
    free(call->lists.words);
    call->lists.words = received.start;
    return status;
}

static const int *weights_for_mpi(const struct call *call, struct ht_list list)
{
    return !call->weighted ? MPI_UNWEIGHTED : list.degree ? list.weights : MPI_WEIGHTS_EMPTY;
}

static int attach_topology(const struct call *call, MPI_Comm ordered,
                           const hiertopo_reorder_report *report)
{
    const struct ht_list in = ht_lists_side(call->lists, HT_IN);
    const struct ht_list out = ht_lists_side(call->lists, HT_OUT);

    int status = ht_mpi_status(MPI_Dist_graph_create_adjacent(
        ordered, in.degree, in.ranks, weights_for_mpi(call, in), out.degree, out.ranks,
        weights_for_mpi(call, out), call->info, 0, call->newcomm));
    if (status != HIERTOPO_SUCCESS)
        *call->newcomm = MPI_COMM_NULL;
    return ht_record_attach(&call->comm, status, report, call->newcomm);
}

static int build(struct call *call)
{
    struct ht_order order = {.report = ht_report_unasked()};
    MPI_Comm ordered = MPI_COMM_NULL;

    if (!call->reorder)
        return attach_topology(call, call->comm.user, &order.report);

    int status = find_order(call, &order);
    if (status == HIERTOPO_SUCCESS)
        status = pass_lists_on(call, &order);
    if (status == HIERTOPO_SUCCESS)
        status = ht_comm_reorder(&call->comm, order.new_rank, &ordered);
    if (status == HIERTOPO_SUCCESS)
        status = attach_topology(call, ordered, &order.report);
    ht_comm_release(&ordered);
    return status;
}

/* Also sets the count of edges. */
static int check_general(const struct ht_comm *comm, const int weights[],
                         struct ht_contribution *mine)
{
    struct ht_list *edges = &mine->edges;

    int status = ht_check_count(mine->source_count, "n");
    if (status == HIERTOPO_SUCCESS)
        status = ht_check_ranks(comm, mine->source_count, mine->sources, "sources");
    if (status == HIERTOPO_SUCCESS)
        status = ht_check_counts(mine->source_count, mine->degrees, "degrees");
    for (int i = 0; status == HIERTOPO_SUCCESS && i < mine->source_count; i++)
        if (__builtin_add_overflow(edges->degree, mine->degrees[i], &edges->degree))
            status = ht_fail(HIERTOPO_ERR_LIMIT, "the degrees add up to more than %d", INT_MAX);
    if (status == HIERTOPO_SUCCESS)
        status = ht_check_ranks(comm, edges->degree, edges->ranks, "destinations");
    if (status == HIERTOPO_SUCCESS)
        status = ht_check_weights(edges->degree, weights, "weights");
    return status;
}

int hiertopo_reorder_dist_graph(MPI_Comm comm, int n, const int sources[], const int degrees[],
                                const int destinations[], const int weights[], MPI_Info info,
                                int reorder, MPI_Comm *newcomm)
{
    struct ht_contribution mine = {n, sources, degrees, list_of(0, destinations, weights)};
    struct call call;

    int status = open_call(comm, info, reorder, newcomm, &call);
    if (status == HIERTOPO_SUCCESS) {
        status = check_general(&call.comm, weights, &mine);
        status =
            agree_on_arguments(&call, status, has_weights(mine.edges), weights == MPI_UNWEIGHTED);
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_lists_collect(&call.comm, &mine, &call.lists);
    if (status == HIERTOPO_SUCCESS)
        status = build(&call);
    close_call(&call);
    return status;
}

static int check_adjacent(const struct ht_comm *comm, const struct ht_list sides[HT_SIDE_COUNT],
                          const int *const weights[HT_SIDE_COUNT])
{
    static const struct {
        const char *degree, *ranks, *weights;
    } names[] = {[HT_IN] = {"indegree", "sources", "sourceweights"},
                 [HT_OUT] = {"outdegree", "destinations", "destweights"}};
    int status = HIERTOPO_SUCCESS;

    for (enum ht_side side = HT_IN; status == HIERTOPO_SUCCESS && side < HT_SIDE_COUNT; side++) {
        status = ht_check_count(sides[side].degree, names[side].degree);
        if (status == HIERTOPO_SUCCESS)
            status = ht_check_ranks(comm, sides[side].degree, sides[side].ranks, names[side].ranks);
        if (status == HIERTOPO_SUCCESS)
            status = ht_check_weights(sides[side].degree, weights[side], names[side].weights);
    }
    if (status == HIERTOPO_SUCCESS && sides[HT_IN].degree > 0 && sides[HT_OUT].degree > 0 &&
        has_weights(sides[HT_IN]) != has_weights(sides[HT_OUT]))
        return ht_fail(HIERTOPO_ERR_ARG,
                       "only one of sourceweights and destweights is MPI_UNWEIGHTED");
    return status;
}

int hiertopo_reorder_dist_graph_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                         const int sourceweights[], int outdegree,
                                         const int destinations[], const int destweights[],
                                         MPI_Info info, int reorder, MPI_Comm *newcomm)
{
    const struct ht_list sides[] = {[HT_IN] = list_of(indegree, sources, sourceweights),
                                    [HT_OUT] = list_of(outdegree, destinations, destweights)};
    const int *const weights[] = {[HT_IN] = sourceweights, [HT_OUT] = destweights};
    struct call call;

    int status = open_call(comm, info, reorder, newcomm, &call);
    if (status == HIERTOPO_SUCCESS) {
        status = check_adjacent(&call.comm, sides, weights);
        if (status == HIERTOPO_SUCCESS)
            status = ht_lists_copy(sides, &call.lists);
        status = agree_on_arguments(&call, status, has_weights(sides[indegree ? HT_IN : HT_OUT]),
                                    sourceweights == MPI_UNWEIGHTED);
    }
    if (status == HIERTOPO_SUCCESS)
        status = ht_lists_check_symmetry(&call.comm, call.lists);
    if (status == HIERTOPO_SUCCESS)
        status = build(&call);
    close_call(&call);
    return status;
}
