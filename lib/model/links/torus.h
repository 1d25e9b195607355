/* The part of a torus that a job uses.
 *
 * A route runs along dimension 0, then along 1, and so on, each time the shorter way round. So it
 * turns only at coordinates that some host of the job has: the stops. All links between one stop
 * and the next carry the same, and count as one. */
#ifndef HT_MODEL_LINKS_TORUS_H
#define HT_MODEL_LINKS_TORUS_H

#include <stddef.h>
#include <stdlib.h>

#define HT_MAX_TORUS_DIMENSIONS 8

/* With more stops than this, routes are too long to follow: hops are only counted. */
#define HT_MAX_TORUS_STOPS 4096

/* Where a host is. A length of 0 ends the dimensions. */
struct ht_torus_address {
    int coordinates[HT_MAX_TORUS_DIMENSIONS];
    int lengths[HT_MAX_TORUS_DIMENSIONS];
};

struct ht_torus_axis {
    int length;
    int first_stop, stop_count;
    int stride; /* between the numbers of the links at one stop and at the next */
};

struct ht_torus {
    int first_host, host_count;
    int dimension_count;
    struct ht_torus_axis axes[HT_MAX_TORUS_DIMENSIONS];
    int stop_count;
    int *stops; /* the coordinates in use, ascending along each axis */

    /* One for each dimension at each combination of stops. None if the job is so scattered that
     * these would be millions. */
    int first_link, link_count;
};

struct ht_torus_point {
    const struct ht_torus *torus;       /* NULL for a host that is in none */
    int stops[HT_MAX_TORUS_DIMENSIONS]; /* indices of torus->stops */
    int link;                           /* that leads on from here along dimension 0 */
};

/* Completes a torus whose hosts and first link are set, and its hosts' points. Both arrays are by
 * host. */
int ht_torus_fit(struct ht_torus *torus, const struct ht_torus_address addresses[],
                 struct ht_torus_point points[]);

/* Such as "torus link from 0,3,1 along dimension 2". */
void ht_torus_link_name(const struct ht_torus *torus, int link, char *name, size_t size);

static inline int ht_ring_distance(int a, int b, int length)
{
    int direct = abs(a - b);

    return direct <= length - direct ? direct : length - direct;
}

static inline int ht_torus_hops(const struct ht_torus_point *a, const struct ht_torus_point *b)
{
    const struct ht_torus *torus = a->torus;
    int hops = 0;

    for (int d = 0; d < torus->dimension_count; d++)
        hops += ht_ring_distance(torus->stops[a->stops[d]], torus->stops[b->stops[d]],
                                 torus->axes[d].length);
    return hops;
}

#endif
