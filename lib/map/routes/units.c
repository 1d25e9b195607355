#include "map/routes/units.h"

#include "base/alloc.h"

#include <math.h>

struct builder {
    const hiertopo_graph *graph;
    struct ht_units *units;
    int *unit_of; /* by vertex */
    int *last;    /* by unit: the last one that was seen to be its neighbour, plus 1 */
    size_t *next; /* by unit: its next free arc */
};

static void find_places(const struct ht_search *search, int level, struct ht_units *units)
{
    const hiertopo_slots *slots = search->slots;
    const int *classes = search->options->classes;

    for (int i = 0; i < slots->count; i++) {
        int slot = slots->order[i];
        int place = level < slots->level_count ? ht_slots_path(slots, slot)[level] : i;

        units->start[place + 1] = i + 1;
        units->kinds[place] =
            ht_hash(units->kinds[place] ^ (classes ? (uint32_t)classes[slot] : 0));
        units->place_of[place] = units->unit_at[place] = place;
    }
}

/* Each unit in turn gives its neighbours the arc that leads to itself, so the rows come out sorted.
 * While there are no arcs yet, this only counts them. */
static void visit_arcs(struct builder *builder, double heaviest, double header)
{
    const hiertopo_graph *graph = builder->graph;
    struct ht_units *units = builder->units;

    for (int i = 0; i < graph->vertex_count; i++) {
        const int v = units->vertices[i];
        const int from = builder->unit_of[v];

        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            const int to = builder->unit_of[graph->neighbors[arc]];
            if (to == from)
                continue;
            builder->next[to] += builder->last[to] != from + 1;
            builder->last[to] = from + 1;
            if (!units->arcs)
                continue;

            /* What the neighbour receives; add_sent() adds the other direction. */
            struct ht_unit_arc *back = &units->arcs[builder->next[to] - 1];
            back->to = from;
            back->weight +=
                (float)((ht_arc_bytes(graph, arc) + header * ht_arc_messages(graph, arc)) /
                        heaviest);
        }
    }
}

static void add_sent(struct ht_units *units, size_t next[], bool directed)
{
    for (int u = 0; u < units->count; u++)
        next[u] = units->first[u];
    for (int u = 0; u < units->count; u++) {
        for (size_t i = next[u]; i < units->first[u + 1]; i++) {
            struct ht_unit_arc *arc = &units->arcs[i];
            struct ht_unit_arc *back = &units->arcs[next[arc->to]++];

            arc->excess = directed ? back->weight - arc->weight : 0;
            back->excess = -arc->excess;
            arc->weight = back->weight = arc->weight + back->weight;
        }
    }
}

static int join_units(struct builder *builder, bool for_time)
{
    const hiertopo_graph *graph = builder->graph;
    struct ht_units *units = builder->units;
    int64_t heaviest = 1;

    HT_TRY(HT_ALLOC(builder->unit_of, graph->vertex_count));
    HT_TRY(HT_ALLOC(builder->last, units->count));
    HT_TRY(HT_ALLOC(builder->next, units->count));
    for (int u = 0; u < units->count; u++)
        for (int i = units->start[u]; i < units->start[u + 1]; i++)
            builder->unit_of[units->vertices[i]] = u;
    for (size_t arc = 0; arc < graph->first[graph->vertex_count]; arc++)
        heaviest = graph->weights[arc] > heaviest ? graph->weights[arc] : heaviest;

    visit_arcs(builder, 0, 0);
    for (int u = 0; u < units->count; u++) {
        units->first[u + 1] = units->first[u] + builder->next[u];
        builder->next[u] = units->first[u];
        builder->last[u] = 0;
    }
    HT_TRY(HT_ALLOC(units->arcs, units->first[units->count]));
    visit_arcs(builder, (double)heaviest, for_time ? HT_MESSAGE_BYTES : 0);
    add_sent(units, builder->next, for_time);
    return HIERTOPO_SUCCESS;
}

int ht_units_create(const struct ht_search *search, const int mapping[], int level, bool for_time,
                    struct ht_units *units)
{
    const hiertopo_slots *slots = search->slots;
    const int count = ht_unit_count(slots, level);
    struct builder builder = {search->graph, units, NULL, NULL, NULL};

    *units = (struct ht_units){.count = count, .rounding = 1e-4};
    if (HT_ALLOC(units->start, (size_t)count + 1) || HT_ALLOC(units->kinds, count) ||
        HT_ALLOC(units->first, (size_t)count + 1) || HT_ALLOC(units->place_of, count) ||
        HT_ALLOC(units->unit_at, count))
        return HIERTOPO_ERR_NOMEM;
    HT_TRY(ht_vertices_in_order(slots, mapping, &units->vertices));
    find_places(search, level, units);

    int status = join_units(&builder, for_time);
    free(builder.unit_of);
    free(builder.last);
    free(builder.next);
    return status;
}

void ht_units_free(struct ht_units *units)
{
    free(units->start);
    free(units->kinds);
    free(units->first);
    free(units->arcs);
    free(units->place_of);
    free(units->unit_at);
    free(units->vertices);
}

void ht_units_apply(const struct ht_units *units, const hiertopo_slots *slots, int mapping[])
{
    for (int u = 0; u < units->count; u++) {
        const int *slot = slots->order + units->start[units->place_of[u]];

        for (int i = units->start[u]; i < units->start[u + 1]; i++)
            mapping[units->vertices[i]] = *slot++;
    }
}
