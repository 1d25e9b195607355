#include "map/routes/swaps.h"

#include "base/alloc.h"

#define CROSSING_WORK 8

static double sent_along(const struct ht_unit_arc *arc)
{
    return ((double)arc->weight + arc->excess) / 2;
}

static void route_both_ways(struct ht_swaps *swaps, const struct ht_unit_arc *arc,
                            const struct ht_torus_point *from, const struct ht_torus_point *to,
                            double sign)
{
    int crossed = ht_loads_add_in_torus(&swaps->loads, from, to, sign * sent_along(arc));

    crossed +=
        ht_loads_add_in_torus(&swaps->loads, to, from, sign * (arc->weight - sent_along(arc)));
    swaps->run.work -= (int64_t)CROSSING_WORK * crossed;
}

static void change_torus(struct ht_swaps *swaps, int u, int v)
{
    const struct ht_torus_point *from = ht_point_of(swaps, u);
    const struct ht_torus_point *to = ht_point_of(swaps, v);

    HT_EACH_UNIT_ARC (arc, swaps->run.units, u) {
        if (arc->to == v && u > v)
            continue;
        route_both_ways(swaps, arc, from, ht_point_of(swaps, arc->to), -1);
        route_both_ways(swaps, arc, to, arc->to == v ? from : ht_point_of(swaps, arc->to), 1);
    }
}

/* For some tiers at once: the weight of a unit's edges that end below the links `a`, and `b`. */
static inline void weigh(const struct ht_swaps *swaps, int unit, int tier, ht_ints a, ht_ints b,
                         ht_floats *below_a, ht_floats *below_b)
{
    ht_floats sum_a = {0};
    ht_floats sum_b = {0};

    HT_EACH_UNIT_ARC (arc, swaps->run.units, unit) {
        const ht_ints path = *(const ht_ints *)(ht_path_of(swaps, arc->to) + tier);
        const ht_ints weight =
            (ht_ints)(ht_floats){arc->weight, arc->weight, arc->weight, arc->weight};

        sum_a += (ht_floats)(weight & (path == a));
        sum_b += (ht_floats)(weight & (path == b));
    }
    *below_a = sum_a;
    *below_b = sum_b;
}

static void change_tree(struct ht_swaps *swaps, int u, int v)
{
    const double joint = ht_units_weight(swaps->run.units, u, v);
    const double weight = swaps->edges[v].bytes - swaps->edges[u].bytes;
    const double excess = swaps->edges[v].excess - swaps->edges[u].excess;

    for (int tier = 0; tier < swaps->width; tier += HT_LANES) {
        const ht_ints a = *(const ht_ints *)(ht_path_of(swaps, u) + tier);
        const ht_ints b = *(const ht_ints *)(ht_path_of(swaps, v) + tier);
        ht_floats u_a, u_b, v_a, v_b;

        weigh(swaps, u, tier, a, b, &u_a, &u_b);
        weigh(swaps, v, tier, a, b, &v_a, &v_b);
        for (int i = 0; i < HT_LANES; i++) {
            if (a[i] == b[i])
                continue;
            ht_loads_change(&swaps->loads, a[i], weight + 2 * (joint + u_a[i] - v_a[i]), excess);
            ht_loads_change(&swaps->loads, b[i], -weight + 2 * (joint + v_b[i] - u_b[i]), -excess);
        }
        swaps->run.work -= HT_ARC_WORK * (ht_unit_degree(swaps->run.units, u) +
                                          ht_unit_degree(swaps->run.units, v));
    }
}

static int slot_of(const struct ht_swaps *swaps, int unit)
{
    return ht_place_slot(swaps->run.units, swaps->run.search->slots,
                         swaps->run.units->place_of[unit]);
}

static void add_both_ways(struct ht_swaps *swaps, const struct ht_unit_arc *arc, int from, int to,
                          double sign)
{
    ht_loads_add(&swaps->loads, from, to, sign * sent_along(arc), 0);
    ht_loads_add(&swaps->loads, to, from, sign * (arc->weight - sent_along(arc)), 0);
    swaps->run.work -= (int64_t)2 * CROSSING_WORK * swaps->loads.tier_count;
}

/* A unit that leaves or enters a domain changes its neighbours' links too. */
static void change_domains(struct ht_swaps *swaps, int u, int v)
{
    const int from = slot_of(swaps, u), to = slot_of(swaps, v);

    HT_EACH_UNIT_ARC (arc, swaps->run.units, u) {
        if (arc->to == v && u > v)
            continue;
        add_both_ways(swaps, arc, from, slot_of(swaps, arc->to), -1);
        add_both_ways(swaps, arc, to, arc->to == v ? from : slot_of(swaps, arc->to), 1);
    }
}

void ht_swaps_try(struct ht_swaps *swaps, int u, int v)
{
    if (swaps->loads.links->domain_of) {
        change_domains(swaps, u, v);
        change_domains(swaps, v, u);
        return;
    }
    change_tree(swaps, u, v);
    if (swaps->loads.links->points && ht_point_of(swaps, u) != ht_point_of(swaps, v)) {
        change_torus(swaps, u, v);
        change_torus(swaps, v, u);
    }
}

void ht_swaps_take(struct ht_swaps *swaps, int u, int v)
{
    for (int tier = 0; tier < swaps->width; tier += HT_LANES) {
        ht_ints *a = (ht_ints *)(ht_path_of(swaps, u) + tier);
        ht_ints *b = (ht_ints *)(ht_path_of(swaps, v) + tier);
        const ht_ints path = *a;

        *a = *b;
        *b = path;
    }
    ht_units_swap(swaps->run.units, swaps->run.units->place_of[u], swaps->run.units->place_of[v]);
}

static void add_all_arcs(struct ht_swaps *swaps, double sign)
{
    const struct ht_units *units = swaps->run.units;

    for (int u = 0; u < units->count; u++)
        HT_EACH_UNIT_ARC (arc, units, u)
            ht_loads_add(&swaps->loads, slot_of(swaps, u), slot_of(swaps, arc->to),
                         sign * sent_along(arc), 0);
}

/* Taking a fresh count off the loads must leave nothing. That step is then undone. */
bool ht_swaps_are_in_step(struct ht_annealer *run)
{
    struct ht_swaps *swaps = (struct ht_swaps *)run;
    double error = 0;
    double scale = 0;

    add_all_arcs(swaps, -1);
    for (int link = 0; link < swaps->loads.links->link_count; link++)
        error = fmax(error, fabs(swaps->loads.of[link].bytes) + fabs(swaps->loads.of[link].excess));
    ht_loads_end_step(&swaps->loads, false);
    for (int u = 0; u < run->units->count; u++)
        scale = fmax(scale, swaps->edges[u].bytes * ht_unit_degree(run->units, u));
    return error <= 2 * run->units->rounding * scale;
}

int ht_swaps_create(struct ht_swaps *swaps, int tier_count)
{
    const struct ht_units *units = swaps->run.units;
    const hiertopo_slots *slots = swaps->run.search->slots;

    swaps->width = (tier_count + HT_LANES - 1) / HT_LANES * HT_LANES;
    HT_TRY(HT_ALLOC(swaps->paths, (size_t)units->count * (size_t)swaps->width));
    HT_TRY(HT_ALLOC(swaps->edges, units->count));
    for (int u = 0; u < units->count; u++) {
        for (int tier = 0; tier < tier_count; tier++)
            ht_path_of(swaps, u)[tier] =
                slots->links->tiers[tier].link_of[ht_place_slot(units, slots, u)];
        HT_EACH_UNIT_ARC (arc, units, u) {
            swaps->edges[u].bytes += arc->weight;
            swaps->edges[u].excess += arc->excess;
        }
    }
    HT_TRY(ht_loads_create(slots->links, &swaps->loads));
    swaps->loads.tier_count = tier_count;
    add_all_arcs(swaps, 1);
    ht_loads_end_step(&swaps->loads, true);
    return HIERTOPO_SUCCESS;
}

void ht_swaps_free(struct ht_swaps *swaps)
{
    ht_loads_free(&swaps->loads);
    free(swaps->paths);
    free(swaps->edges);
}
