/* Who exchanges how much with whom, in three kinds of application of 1,024 ranks. */
#ifndef BENCH_PATTERNS_H
#define BENCH_PATTERNS_H

#include <stdint.h>

#define RANKS 1024
#define MAX_LINKS 64
#define MAX_BYTES (4 << 20)

/* One role's messages. Each link carries as much both ways. The links of a phase run at once, and
 * the phases one after the other. */
struct links {
    int count;
    int peers[MAX_LINKS];
    int64_t bytes[MAX_LINKS];
    int phases[MAX_LINKS]; /* ascending */
};

typedef void pattern(int role, struct links *links);

extern const int halo_dims[3];

/* A periodic 3D stencil with faces of 64 KiB, or of 64 bytes. */
pattern halo, small_halo;

/* Subdomains around random points of a cube, numbered by recursive bisection as a partitioner
 * would. */
pattern mesh;

/* Tensor, pipeline and data parallelism of 8 x 8 x 16. Tensor ranks are numbered fastest, as is
 * usual, or slowest. */
pattern training, transposed_training;

#endif
