/* Segments that follow each other along routes, so that all links work at once. A segment is
 * reduced on its way to the root, or broadcast from there, or first the one and then the other.
 *
 * All ranks start the same segments in the same order, and a segment waits only for earlier ones.
 * So the oldest can always finish. */
#ifndef HT_COLL_PIPELINE_H
#define HT_COLL_PIPELINE_H

#include "coll/data.h"
#include "model/collective_time.h"
#include "tree/route.h"

struct ht_segment {
    struct ht_neighbors neighbors;
    struct ht_data data; /* what is broadcast; where a reduction gathers its result */
    struct ht_data own;  /* this rank's operand, which may be `data` */
    struct ht_data got;  /* where a child's operand arrives */
    int step;
};

struct ht_pipeline {
    const hiertopo_hier *hier;
    MPI_Op op; /* MPI_OP_NULL for no reduction */
    bool broadcasts;
    int depth; /* segments in flight */
    int next;  /* the place of the next one */
    struct ht_segment segments[HT_IN_FLIGHT];
    MPI_Request requests[HT_IN_FLIGHT];
};

void ht_pipeline_open(struct ht_pipeline *p, const hiertopo_hier *hier, MPI_Op op, bool broadcasts,
                      int depth);

/* Waits for room, and starts a segment. It has the neighbours of `route`, unless that is NULL. */
int ht_pipeline_start(struct ht_pipeline *p, struct ht_segment segment,
                      const struct ht_route *route);

/* Likewise one message, outside any route. Nothing travels for no bytes. */
int ht_pipeline_send(struct ht_pipeline *p, struct ht_data data, int receiver);
int ht_pipeline_receive(struct ht_pipeline *p, struct ht_data data, int sender);

int ht_pipeline_finish(struct ht_pipeline *p);

/* Steps of this length visit all virtual ranks, and any few in a row land far apart: all links get
 * work at once. */
int ht_spreading_stride(int size);

/* Lists the segments of all ranks' blocks: the first of each block, then the second, and so on. */
struct ht_block_cursor {
    const hiertopo_hier *hier;
    const struct ht_coll_blocks *blocks;
    int length; /* elements in a segment */
    int stride; /* between virtual ranks */
    int64_t round;
    int visited; /* in this round */
    int vrank;
};

struct ht_block_cursor ht_first_segments(const hiertopo_hier *hier,
                                         const struct ht_coll_blocks *blocks, int length);

/* False at the end. The segment belongs to the block of cursor->vrank, from element `*first` on. */
bool ht_next_segment(struct ht_block_cursor *cursor, struct ht_data *segment, int64_t *first);

#endif
