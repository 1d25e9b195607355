/* The network as nested groups: the levels of switches, and inside them each torus, halved in turn.
 */
#include "base/alloc.h"
#include "network/network.h"

/* Where an endpoint lies in the box around the job's part of its torus. */
struct box {
    int offsets[HT_MAX_TORUS_DIMENSIONS];
    int sides[HT_MAX_TORUS_DIMENSIONS];
};

/* An endpoint, seen along one dimension. */
struct projection {
    int torus;
    int coordinate;
    int endpoint;
};

static int compare_projections(const void *left, const void *right)
{
    const struct projection *a = left;
    const struct projection *b = right;

    return a->torus != b->torus ? a->torus - b->torus : a->coordinate - b->coordinate;
}

/* The shortest arc that holds one torus's sorted projections leaves out the widest gap between
 * them. */
static void fit_arc(const struct projection projections[], int count, int circle, int dimension,
                    struct box boxes[])
{
    int start = projections[0].coordinate;
    int side = projections[count - 1].coordinate - start + 1;

    for (int i = 1; i < count; i++) {
        int other_way = circle - (projections[i].coordinate - projections[i - 1].coordinate) + 1;
        if (other_way < side) {
            start = projections[i].coordinate;
            side = other_way;
        }
    }
    for (int i = 0; i < count; i++) {
        int offset = projections[i].coordinate - start;
        boxes[projections[i].endpoint].offsets[dimension] = offset < 0 ? offset + circle : offset;
        boxes[projections[i].endpoint].sides[dimension] = side;
    }
}

static void fit_dimension(const struct ht_network *network, int dimension,
                          struct projection projections[], struct box boxes[])
{
    const struct ht_endpoint *endpoints = network->endpoints;
    int count = network->endpoint_count;

    for (int i = 0; i < count; i++)
        projections[i] =
            (struct projection){endpoints[i].leaf, endpoints[i].coordinates[dimension], i};
    qsort(projections, (size_t)count, sizeof *projections, compare_projections);

    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && projections[end].torus == projections[first].torus)
            end++;
        fit_arc(projections + first, end - first,
                endpoints[projections[first].endpoint].lengths[dimension], dimension, boxes);
    }
}

/* Notes which half holds the endpoint, 0 or 1, at up to `most` halvings; returns how many it took.
 */
static int halve(struct box box, int most, int halves[])
{
    for (int count = 0; count < most; count++) {
        int longest = 0;
        for (int d = 1; d < HT_MAX_TORUS_DIMENSIONS; d++)
            if (box.sides[d] >= box.sides[longest])
                longest = d;
        if (box.sides[longest] <= 1)
            return count;

        int lower = (box.sides[longest] + 1) / 2;
        halves[count] = box.offsets[longest] >= lower;
        box.offsets[longest] -= halves[count] ? lower : 0;
        box.sides[longest] = halves[count] ? box.sides[longest] - lower : lower;
    }
    return most;
}

/* `boxes` is NULL where there is no torus. */
static int fill_ids(const struct box boxes[], struct ht_network *network)
{
    int levels = network->switch_levels;
    int halvings = 0;

    for (int i = 0; boxes && i < network->endpoint_count; i++) {
        int halves[HT_MAX_NETWORK_LEVELS];
        int count = halve(boxes[i], HT_MAX_NETWORK_LEVELS - levels, halves);
        halvings = count > halvings ? count : halvings;
    }
    network->level_count = levels + halvings;

    HT_TRY(HT_ALLOC(network->ids, (size_t)network->endpoint_count * network->level_count));
    for (int i = 0; i < network->endpoint_count; i++) {
        int *ids = network->ids + (size_t)i * network->level_count;

        for (int level = 0; level < levels; level++)
            ids[levels - 1 - level] = network->groups[(size_t)i * levels + level].id;
        if (boxes)
            halve(boxes[i], halvings, ids + levels);
    }
    return HIERTOPO_SUCCESS;
}

int ht_network_nest(struct ht_network *network)
{
    HT_AUTO_FREE struct box *boxes = NULL;
    HT_AUTO_FREE struct projection *projections = NULL;

    if (network->dimension_count > 0 && (HT_ALLOC(boxes, network->endpoint_count) ||
                                         HT_ALLOC(projections, network->endpoint_count)))
        return HIERTOPO_ERR_NOMEM;
    for (int d = 0; d < network->dimension_count; d++)
        fit_dimension(network, d, projections, boxes);
    return fill_ids(boxes, network);
}
