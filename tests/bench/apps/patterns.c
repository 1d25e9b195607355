#include "patterns.h"

#include <stdbool.h>
#include <stdlib.h>

#define KIB INT64_C(1024)

/* Subdomains this close touch: about 13 others do, as in a 3D partition. */
#define REACH 0.155

const int halo_dims[3] = {16, 8, 8};

static void add_link(struct links *links, int peer, int64_t bytes, int phase)
{
    if (links->count == MAX_LINKS)
        abort();
    links->peers[links->count] = peer;
    links->bytes[links->count] = bytes;
    links->phases[links->count++] = phase;
}

/* Links a role to both its neighbours along one dimension of a grid. */
static void add_line(struct links *links, int role, int side, int stride, bool periodic,
                     int64_t bytes, int phase)
{
    int x = role / stride % side;

    for (int to = x - 1; to <= x + 1; to += 2)
        if (periodic || (to >= 0 && to < side))
            add_link(links, role + ((to + side) % side - x) * stride, bytes, phase);
}

static void add_halo(struct links *links, int role, int64_t bytes)
{
    for (int d = 0, stride = RANKS; d < 3; d++) {
        stride /= halo_dims[d];
        add_line(links, role, halo_dims[d], stride, true, bytes, 0);
    }
}

void halo(int role, struct links *links)
{
    add_halo(links, role, 64 * KIB);
}

void small_halo(int role, struct links *links)
{
    add_halo(links, role, 64);
}

struct point {
    double x[3];
};

static int along(const void *left, const void *right, void *axis)
{
    double a = ((const struct point *)left)->x[*(int *)axis];
    double b = ((const struct point *)right)->x[*(int *)axis];

    return (a > b) - (a < b);
}

static void number_by_bisection(struct point points[], int count, int axis)
{
    if (count < 2)
        return;
    qsort_r(points, (size_t)count, sizeof *points, along, &axis);
    number_by_bisection(points, count / 2, (axis + 1) % 3);
    number_by_bisection(points + count / 2, count - count / 2, (axis + 1) % 3);
}

/* A face is the disc in which two equal spheres meet, rounded up to one of four sizes: the
 * simulator recomputes all flows each time that one ends. */
void mesh(int role, struct links *links)
{
    unsigned short seed[3] = {1, 2, 3};
    struct point points[RANKS];

    for (int i = 0; i < RANKS; i++)
        for (int d = 0; d < 3; d++)
            points[i].x[d] = erand48(seed);
    number_by_bisection(points, RANKS, 0);

    for (int peer = 0; peer < RANKS; peer++) {
        double square = 0;

        for (int d = 0; d < 3; d++)
            square +=
                (points[peer].x[d] - points[role].x[d]) * (points[peer].x[d] - points[role].x[d]);
        if (peer != role && square < REACH * REACH)
            add_link(links, peer, 16 * KIB * (4 - (int)(4 * square / (REACH * REACH))), 0);
    }
}

/* One step of the tensor ring, activations between stages, and one step of the gradient ring. */
static void add_training(struct links *links, int role, int tensor, int pipeline, int data)
{
    add_line(links, role, 8, tensor, true, MAX_BYTES, 0);
    add_line(links, role, 8, pipeline, false, 256 * KIB, 1);
    add_line(links, role, 16, data, true, 1024 * KIB, 2);
}

void training(int role, struct links *links)
{
    add_training(links, role, 1, 8 * 16, 8);
}

void transposed_training(int role, struct links *links)
{
    add_training(links, role, 8 * 16, 1, 8);
}
