/* Both forms of a distributed graph. Each first brings old rank k the lists of vertex k; from
 * there on they are the same. */
#include "base/alloc.h"
#include "comm/reorder/call.h"
#include "comm/reorder/lists.h"
#include "comm/reorder/move.h"

struct graph_call {
    struct ht_reorder_call base;
    bool weighted;
    struct ht_lists lists;
};

/* A rank without edges has no say in whether the graph is weighted. Only in a graph without any
 * edge does it count that some rank `passes_unweighted`. */
static int agree(struct graph_call *call, int status, struct ht_list list, bool passes_unweighted)
{
    struct ht_argument own[] = {ht_flag_argument(&call->weighted, "MPI_UNWEIGHTED", "weights"),
                                {.is_absent = !passes_unweighted}};

    call->weighted = list.weights != MPI_UNWEIGHTED;
    own[0].is_absent = list.degree == 0;
    if (status == HIERTOPO_SUCCESS && !call->base.wants_comm)
        status = ht_fail(HIERTOPO_ERR_ARG, "newcomm is NULL");
    HT_TRY(ht_reorder_agree(&call->base, status, own, HT_COUNT(own)));
    if (own[0].is_absent)
        call->weighted = own[1].is_absent;
    return HIERTOPO_SUCCESS;
}

static int find_order(struct graph_call *call)
{
    const struct ht_comm *comm = &call->base.comm;
    const struct ht_list out = ht_lists_side(call->lists, HT_OUT);
    HT_AUTO_FREE struct ht_edge *edges = NULL;

    HT_TRY(ht_agree(comm, HT_ALLOC(edges, out.degree)));
    for (int i = 0; i < out.degree; i++)
        edges[i] = ht_edge_from(comm->rank, out.ranks[i], out.weights[i]);
    return ht_order_find(comm, edges, out.degree, &call->base.order);
}

/* The lists name vertices, which are the new ranks, so they change hands as they are. */
static int pass_lists_on(struct graph_call *call)
{
    const struct ht_reorder_call *base = &call->base;
    const struct ht_peers peers = {.to = base->permutation->old_ranks[base->comm.rank],
                                   .from = base->order.new_rank};
    const struct ht_mpi_buffer sent = {call->lists.words,
                                       (MPI_Count)ht_lists_word_count(call->lists), MPI_INT};
    struct ht_mpi_buffer received;

    int status = ht_move_alloc(&base->comm, peers, &sent, &received);
    free(call->lists.words);
    call->lists.words = received.start;
    return status;
}

static const int *weights_for_mpi(const struct graph_call *call, struct ht_list list)
{
    return !call->weighted ? MPI_UNWEIGHTED : list.degree ? list.weights : MPI_WEIGHTS_EMPTY;
}

/* Open MPI 4.1 hangs if only some ranks have an info, so the others pass an empty one. */
static int create_topology(const struct graph_call *call, MPI_Comm *topology)
{
    const struct ht_reorder_call *base = &call->base;
    const struct ht_list in = ht_lists_side(call->lists, HT_IN);
    const struct ht_list out = ht_lists_side(call->lists, HT_OUT);
    MPI_Info info = base->info;

    if (base->passes_info && info == MPI_INFO_NULL)
        MPI_Info_create(&info);

    int code =
        MPI_Dist_graph_create_adjacent(base->reorder ? base->made : base->comm.user, in.degree,
                                       in.ranks, weights_for_mpi(call, in), out.degree, out.ranks,
                                       weights_for_mpi(call, out), info, 0, topology);
    if (info != base->info)
        MPI_Info_free(&info);
    return code;
}

static int build(struct graph_call *call)
{
    struct ht_reorder_call *base = &call->base;
    MPI_Comm topology;

    if (base->reorder) {
        HT_TRY(find_order(call));
        HT_TRY(ht_reorder_split(base));
        HT_TRY(pass_lists_on(call));
    } else {
        HT_TRY(ht_permutation_create(&base->comm, &base->order, &base->permutation));
    }

    int code = create_topology(call, &topology);
    return ht_reorder_attach(base, ht_reorder_replace(base, code, &topology));
}

/* Also sets the count of edges. */
static int check_general(const struct ht_comm *comm, struct ht_contribution *mine)
{
    struct ht_list *edges = &mine->edges;

    HT_TRY(ht_check_count(mine->source_count, "n"));
    HT_TRY(ht_check_ranks(comm, mine->source_count, mine->sources, "sources"));
    HT_TRY(ht_check_counts(mine->source_count, mine->degrees, "degrees"));
    for (int i = 0; i < mine->source_count; i++)
        if (__builtin_add_overflow(edges->degree, mine->degrees[i], &edges->degree))
            return ht_fail(HIERTOPO_ERR_LIMIT, "the degrees add up to more than %d", INT_MAX);
    return ht_check_list(comm, *edges, "destinations", "weights");
}

static int create_general(MPI_Comm user, struct graph_call *call, struct ht_contribution *mine)
{
    HT_TRY(ht_reorder_open(user, &call->base));

    int status = check_general(&call->base.comm, mine);
    HT_TRY(agree(call, status, mine->edges, mine->edges.weights == MPI_UNWEIGHTED));
    HT_TRY(ht_lists_collect(&call->base.comm, mine, &call->lists));
    return build(call);
}

int hiertopo_reorder_dist_graph(MPI_Comm comm, int n, const int sources[], const int degrees[],
                                const int destinations[], const int *weights, MPI_Info info,
                                int reorder, MPI_Comm *newcomm)
{
    struct graph_call call = {
        .base = {.info = info, .reorder = reorder, .wants_comm = newcomm != NULL}};
    struct ht_contribution mine = {n, sources, degrees, {0, destinations, weights}};

    int status = create_general(comm, &call, &mine);
    free(call.lists.words);
    return ht_reorder_close(&call.base, status, NULL, newcomm);
}

static int read_adjacent(struct graph_call *call, struct ht_list in, struct ht_list out)
{
    HT_TRY(ht_check_count(in.degree, "indegree"));
    HT_TRY(ht_check_list(&call->base.comm, in, "sources", "sourceweights"));
    HT_TRY(ht_check_count(out.degree, "outdegree"));
    HT_TRY(ht_check_list(&call->base.comm, out, "destinations", "destweights"));
    if (in.degree > 0 && out.degree > 0 &&
        (in.weights == MPI_UNWEIGHTED) != (out.weights == MPI_UNWEIGHTED))
        return ht_fail(HIERTOPO_ERR_ARG,
                       "only one of sourceweights and destweights is MPI_UNWEIGHTED");
    return ht_lists_copy((struct ht_list[]){[HT_IN] = in, [HT_OUT] = out}, &call->lists);
}

static int create_adjacent(MPI_Comm user, struct graph_call *call, struct ht_list in,
                           struct ht_list out)
{
    HT_TRY(ht_reorder_open(user, &call->base));
    HT_TRY(agree(call, read_adjacent(call, in, out), in.degree ? in : out,
                 in.weights == MPI_UNWEIGHTED));
    HT_TRY(ht_lists_check_symmetry(&call->base.comm, call->lists));
    return build(call);
}

int hiertopo_reorder_dist_graph_adjacent(MPI_Comm comm, int indegree, const int sources[],
                                         const int *sourceweights, int outdegree,
                                         const int destinations[], const int *destweights,
                                         MPI_Info info, int reorder, MPI_Comm *newcomm)
{
    struct graph_call call = {
        .base = {.info = info, .reorder = reorder, .wants_comm = newcomm != NULL}};

    int status = create_adjacent(comm, &call, (struct ht_list){indegree, sources, sourceweights},
                                 (struct ht_list){outdegree, destinations, destweights});
    free(call.lists.words);
    return ht_reorder_close(&call.base, status, NULL, newcomm);
}
