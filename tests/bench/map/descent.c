#include "descent.h"

#include "base/alloc.h"
#include "map/slots.h"
#include "peers.h"

#include <metis.h>

struct descent start_descent(const struct instance *instance)
{
    struct descent descent = {.instance = instance};
    int count = instance->slots->count;

    require(ht_piece_create(instance->graph, &descent.piece));
    require(HT_ALLOC(descent.order, count));
    require(HT_ALLOC(descent.position, count));
    require(HT_ALLOC(descent.sizes, count));
    require(HT_ALLOC(descent.parts, count));
    for (int v = 0; v < count; v++)
        descent.order[v] = descent.position[v] = v;
    return descent;
}

static void ask_metis(struct descent *descent, idx_t part_count)
{
    struct ht_piece *piece = &descent->piece;
    idx_t options[METIS_NOPTIONS], constraints = 1, cut;
    real_t *shares;

    require(HT_ALLOC(shares, part_count));
    for (int p = 0; p < part_count; p++)
        shares[p] = (real_t)descent->sizes[p] / (real_t)piece->count;
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_NCUTS] = descent->tries;

    double start = cpu_seconds();
    if (METIS_PartGraphRecursive(&piece->count, &constraints, piece->first, piece->neighbors, NULL,
                                 NULL, piece->weights, &part_count, shares, NULL, options, &cut,
                                 descent->parts) != METIS_OK)
        require(ht_fail(HIERTOPO_ERR_MAPPER, "METIS failed on %s", descent->instance->name));
    descent->seconds += cpu_seconds() - start;
    free(shares);
}

static void follow_wishes(struct descent *descent, int level, int start, int part_count)
{
    const hiertopo_slots *slots = descent->instance->slots;

    for (int i = 0; i < descent->piece.count; i++) {
        int wish = slots->order[descent->wishes[descent->order[start + i]]];
        int part =
            ht_slots_path(slots, wish)[level] - ht_slots_path(slots, slots->order[start])[level];
        descent->parts[i] = part >= 0 && part < part_count ? part : 0;
    }
}

static double cut_of(const hiertopo_graph *graph, const SCOTCH_Num parts[])
{
    double twice = 0;

    for (int v = 0; v < graph->vertex_count; v++)
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++)
            twice += parts[graph->neighbors[arc]] != parts[v] ? (double)graph->weights[arc] : 0;
    return twice / 2;
}

/* In linear time: whoever finds its part full goes to the first with room. */
static void balance_crudely(struct descent *descent, int part_count)
{
    SCOTCH_Num *parts = descent->parts;
    SCOTCH_Num *room = ht_copy(descent->sizes, (size_t)part_count, sizeof *room);

    if (!room)
        abort();
    for (int v = 0; v < descent->piece.count; v++)
        parts[v] = room[parts[v]]-- > 0 ? parts[v] : -1;
    for (int v = 0, p = 0; v < descent->piece.count; v++) {
        if (parts[v] >= 0)
            continue;
        while (room[p] <= 0)
            p++;
        room[parts[v] = p]--;
    }
    free(room);
}

/* Divides the group that starts at a position among its subgroups at `level`; returns its end. */
static int divide_group(struct descent *descent, int level, int start)
{
    const hiertopo_slots *slots = descent->instance->slots;
    SCOTCH_Num *sizes = descent->sizes;
    int part_count = 1, end = start + 1;

    for (sizes[0] = 1; end < slots->count; end++) {
        int lca = ht_slots_lca(slots, slots->order[end - 1], slots->order[end]);
        if (lca < level)
            break;
        if (lca == level)
            sizes[part_count++] = 0;
        sizes[part_count - 1]++;
    }
    if (part_count == 1 || part_count == end - start)
        return end;

    ht_piece_fill(&descent->piece, descent->instance->graph, descent->order, descent->position,
                  start, end);
    if (descent->wishes)
        follow_wishes(descent, level, start, part_count);
    else
        ask_metis(descent, part_count);
    if (descent->outer_cut && level == 0)
        *descent->outer_cut = cut_of(descent->instance->graph, descent->parts);
    if (descent->outer_cut)
        balance_crudely(descent, part_count);
    else
        require(ht_piece_balance(&descent->piece, part_count, sizes, descent->parts));

    for (int p = part_count - 1, at = end; p >= 0; p--)
        sizes[p] = at -= sizes[p];
    for (int i = start; i < end; i++)
        descent->position[descent->order[i]] = sizes[descent->parts[i - start]]++;
    for (int i = start; i < end; i++)
        descent->parts[i - start] = descent->order[i];
    for (int i = 0; i < end - start; i++)
        descent->order[descent->position[descent->parts[i]]] = descent->parts[i];
    return end;
}

void finish_descent(struct descent *descent, int mapping[])
{
    const hiertopo_slots *slots = descent->instance->slots;

    for (int level = 0; level < slots->level_count; level++)
        for (int start = 0; start < slots->count;)
            start = divide_group(descent, level, start);
    for (int v = 0; v < slots->count; v++)
        mapping[v] = slots->order[descent->position[v]];
    ht_piece_free(&descent->piece);
    free(descent->order);
    free(descent->position);
    free(descent->sizes);
    free(descent->parts);
}
