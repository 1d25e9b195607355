#include "comm/reorder/lists.h"

#include "base/alloc.h"
#include "comm/reorder/exchange.h"

/* One end of an edge, on the way to its vertex. */
struct end {
    int vertex;
    int position; /* among the edges of the rank that gave it */
    enum ht_side side;
    int neighbor;
    int weight;
};

static int weight_of(struct ht_list list, int index)
{
    return list.weights == MPI_UNWEIGHTED ? 1 : list.weights[index];
}

static int *ranks_of(struct ht_lists lists, enum ht_side side)
{
    return lists.words + HT_SIDE_COUNT + (side == HT_OUT ? 2 * (size_t)lists.words[HT_IN] : 0);
}

struct ht_list ht_lists_side(struct ht_lists lists, enum ht_side side)
{
    const int degree = lists.words[side];

    return (struct ht_list){degree, ranks_of(lists, side), ranks_of(lists, side) + degree};
}

static size_t count_words(size_t indegree, size_t outdegree)
{
    return HT_SIDE_COUNT + 2 * (indegree + outdegree);
}

size_t ht_lists_word_count(struct ht_lists lists)
{
    return count_words((size_t)lists.words[HT_IN], (size_t)lists.words[HT_OUT]);
}

static int create(size_t indegree, size_t outdegree, struct ht_lists *lists)
{
    if (indegree > INT_MAX || outdegree > INT_MAX)
        return ht_fail(HIERTOPO_ERR_LIMIT,
                       "a vertex has %zu edges in and %zu out; MPI counts to %d", indegree,
                       outdegree, INT_MAX);
    HT_TRY(HT_ALLOC(lists->words, count_words(indegree, outdegree)));
    lists->words[HT_IN] = (int)indegree;
    lists->words[HT_OUT] = (int)outdegree;
    return HIERTOPO_SUCCESS;
}

static void put(struct ht_lists lists, enum ht_side side, size_t index, int neighbor, int weight)
{
    ranks_of(lists, side)[index] = neighbor;
    ranks_of(lists, side)[(size_t)lists.words[side] + index] = weight;
}

int ht_lists_copy(const struct ht_list sides[HT_SIDE_COUNT], struct ht_lists *lists)
{
    HT_TRY(create((size_t)sides[HT_IN].degree, (size_t)sides[HT_OUT].degree, lists));
    for (enum ht_side side = HT_IN; side < HT_SIDE_COUNT; side++)
        for (int i = 0; i < sides[side].degree; i++)
            put(*lists, side, (size_t)i, sides[side].ranks[i], weight_of(sides[side], i));
    return HIERTOPO_SUCCESS;
}

static int compare_ends(const void *left, const void *right)
{
    const struct end *a = left;
    const struct end *b = right;

    return a->vertex != b->vertex ? a->vertex - b->vertex : a->position - b->position;
}

/* Returns how many ends have a vertex, and so a list to stand in. */
static size_t list_ends(const struct ht_contribution *mine, struct end ends[])
{
    size_t count = 0;
    int position = 0;

    for (int i = 0; i < mine->source_count; i++) {
        for (int k = 0; k < mine->degrees[i]; k++, position++) {
            int source = mine->sources[i];
            int destination = mine->edges.ranks[position];
            int weight = weight_of(mine->edges, position);

            if (source != MPI_PROC_NULL)
                ends[count++] = (struct end){source, position, HT_OUT, destination, weight};
            if (destination != MPI_PROC_NULL)
                ends[count++] = (struct end){destination, position, HT_IN, source, weight};
        }
    }
    return count;
}

static int write_messages(const struct ht_contribution *mine, struct ht_messages *outgoing)
{
    HT_AUTO_FREE struct end *ends = NULL;

    HT_TRY(HT_ALLOC(ends, 2 * (size_t)mine->edges.degree));

    const size_t count = list_ends(mine, ends);
    qsort(ends, count, sizeof *ends, compare_ends);

    for (size_t start = 0, stop = 1; stop <= count; stop++) {
        if (stop < count && ends[stop].vertex == ends[start].vertex)
            continue;
        struct end *message =
            ht_messages_add(outgoing, ends[start].vertex, (stop - start) * sizeof *ends);
        if (!message)
            return HIERTOPO_ERR_NOMEM;
        while (start < stop)
            *message++ = ends[start++];
    }
    return HIERTOPO_SUCCESS;
}

/* Counts the ends of each side, and enters them too if the lists exist. */
static void read_messages(const struct ht_messages *incoming, struct ht_lists lists,
                          size_t degrees[HT_SIDE_COUNT])
{
    degrees[HT_IN] = degrees[HT_OUT] = 0;
    for (size_t i = 0; i < incoming->count; i++) {
        const struct end *end = incoming->items[i].bytes;

        for (size_t left = incoming->items[i].size / sizeof *end; left > 0; left--, end++) {
            if (lists.words)
                put(lists, end->side, degrees[end->side], end->neighbor, end->weight);
            degrees[end->side]++;
        }
    }
}

int ht_lists_collect(const struct ht_comm *comm, const struct ht_contribution *mine,
                     struct ht_lists *lists)
{
    struct ht_messages outgoing = {0};
    HT_AUTO(ht_messages_free) struct ht_messages incoming = {0};
    size_t degrees[HT_SIDE_COUNT];
    bool any_sent;

    lists->words = NULL;

    int status =
        ht_exchange(comm, write_messages(mine, &outgoing), &outgoing, &incoming, &any_sent);
    ht_messages_free(&outgoing);
    read_messages(&incoming, *lists, degrees);
    HT_TRY(ht_agree(comm, status ? status : create(degrees[HT_IN], degrees[HT_OUT], lists)));
    read_messages(&incoming, *lists, degrees);
    return HIERTOPO_SUCCESS;
}
