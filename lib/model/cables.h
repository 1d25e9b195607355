/* A leaf switch's uplinks one by one, where routes are static.
 *
 * The links take them for one. But most fat trees pick the cable, up and down, by the destination's
 * port modulo the number of cables. Hosts are taken to be plugged in in their order. */
#ifndef HT_MODEL_CABLES_H
#define HT_MODEL_CABLES_H

#include "model/links/loads.h"

/* As many as give the widest leaf its rate, if each carries what a host's link does. There must be
 * leaves. */
int ht_cable_count(const struct ht_links *links);

struct ht_cables {
    const struct ht_links *links;
    int count;          /* of each leaf; 0 where nothing says that hosts share several */
    double (*bytes)[2]; /* by leaf and cable: up and down */
};

/* With no traffic yet. The caller frees cables->bytes. */
int ht_cables_create(const struct ht_links *links, struct ht_cables *cables);

/* Between two slots. What is not added here is taken to be shared evenly. */
void ht_cables_add(struct ht_cables *cables, int from, int to, double bytes);

/* The seconds of the busiest cable of a link that has carried `load`, or 0 if that is no leaf's.
 * Empties those cables. */
double ht_cables_drain(struct ht_cables *cables, int link, struct ht_load load);

#endif
