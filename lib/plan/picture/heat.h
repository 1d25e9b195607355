/* A traffic matrix of any size, summed into a square of at most HT_HEAT_CELLS a side. */
#ifndef HT_PLAN_HEAT_H
#define HT_PLAN_HEAT_H

#include "map/graph.h"
#include "map/slots.h"

#define HT_HEAT_CELLS 128

/* The slots along a side: in the order of the machine, so that each host is one stretch. */
struct ht_axis {
    const hiertopo_slots *slots;
    int *position_of; /* by slot */
    int *host_of;     /* by position */
    int host_count;
    int *host_start; /* host h has the positions from host_start[h] up to host_start[h + 1] */
};

/* The groups of `host_level` are the hosts; with -1 there is one. Safe to free on failure too. */
int ht_axis_create(const hiertopo_slots *slots, int host_level, struct ht_axis *axis);
void ht_axis_free(struct ht_axis *axis);

struct ht_cell {
    double within, between; /* traffic, by whether it leaves its host */
};

struct ht_heat {
    int span;     /* it covers the first so many positions */
    int per_cell; /* positions along the side of a cell */
    int side;     /* cells */
    struct ht_cell cells[HT_HEAT_CELLS][HT_HEAT_CELLS];
};

/* `heat` is zeroed by the caller. A NULL mapping puts vertex v in slot v. */
void ht_heat_measure(const hiertopo_graph *graph, const int mapping[], const struct ht_axis *axis,
                     int span, struct ht_heat *heat);

#endif
