/* A mapping as the searches see it: units that swap places. A unit is one vertex, or all those in
 * one host or larger group. Places are numbered along slots->order, and unit i starts in place i.
 */
#ifndef HT_MAP_ROUTES_UNITS_H
#define HT_MAP_ROUTES_UNITS_H

#include "map/cost.h"

#include <float.h>

/* What every step of a refinement works from. */
struct ht_search {
    const hiertopo_graph *graph;
    const hiertopo_slots *slots; /* with links */
    const hiertopo_map_options *options;
    uint64_t random;
};

/* In parts of the graph's heaviest edge, so that the unit of the weights changes no decision. */
struct ht_unit_arc {
    int to;
    float weight; /* both directions */
    float excess; /* what is sent less what is received */
};

struct ht_units {
    int count;
    int *start;      /* place p is [start[p], start[p + 1]) of slots->order */
    uint64_t *kinds; /* by place; only those of one kind may swap */
    size_t *first;   /* unit u has the arcs [first[u], first[u + 1]), by ascending `to` */
    struct ht_unit_arc *arcs;
    int *place_of, *unit_at;
    double rounding; /* the part of a float that the swaps so far may have rounded away */
    int *vertices;   /* by position in slots->order, before any swap */
};

static inline int ht_unit_count(const hiertopo_slots *slots, int level)
{
    return level < slots->level_count ? slots->group_counts[level] : slots->count;
}

/* The units are the groups of a level of the slots, or single slots if that is level_count. With
 * `for_time`, messages add to the weights, and directions count. Safe to free on failure too. */
int ht_units_create(const struct ht_search *search, const int mapping[], int level, bool for_time,
                    struct ht_units *units);
void ht_units_free(struct ht_units *units);

/* Moves the vertices to where their units are now. */
void ht_units_apply(const struct ht_units *units, const hiertopo_slots *slots, int mapping[]);

/* 0 if there is no such edge. */
static inline float ht_units_weight(const struct ht_units *units, int u, int v)
{
    const struct ht_unit_arc *arc = units->arcs + units->first[u];
    size_t count = units->first[u + 1] - units->first[u];

    for (; count > 1; count -= count / 2)
        arc += arc[count / 2].to <= v ? count / 2 : 0;
    return count > 0 && arc->to == v ? arc->weight : 0;
}

static inline int ht_unit_degree(const struct ht_units *units, int u)
{
    return (int)(units->first[u + 1] - units->first[u]);
}

static inline void ht_units_swap(struct ht_units *units, int a, int b)
{
    int u = units->unit_at[a];
    int v = units->unit_at[b];

    units->rounding += 2 * FLT_EPSILON;
    units->unit_at[units->place_of[u] = b] = u;
    units->unit_at[units->place_of[v] = a] = v;
}

/* The first slot of a place. */
static inline int ht_place_slot(const struct ht_units *units, const hiertopo_slots *slots,
                                int place)
{
    return slots->order[units->start[place]];
}

#define HT_EACH_UNIT_ARC(arc, units, u)                                                            \
    for (const struct ht_unit_arc *(arc) = (units)->arcs + (units)->first[u],                      \
                                  *arcs_end = (units)->arcs + (units)->first[(u) + 1];             \
         (arc) < arcs_end; (arc)++)

#endif
