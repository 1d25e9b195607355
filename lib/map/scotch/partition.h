/* The calls of Scotch itself. */
#ifndef HT_MAP_SCOTCH_PARTITION_H
#define HT_MAP_SCOTCH_PARTITION_H

#include "map/scotch/piece.h"

/* Results repeat, and threads stay out of each other's way, only with a context of our own. */
struct ht_partitioner {
    SCOTCH_Context context;
    SCOTCH_Strat strategy;
};

/* Close it only on success. */
int ht_partitioner_open(const hiertopo_map_options *options, struct ht_partitioner *partitioner);
void ht_partitioner_close(struct ht_partitioner *partitioner);

/* Gives each vertex a part, so that part p has exactly sizes[p] and the cut is light. */
int ht_partitioner_run(struct ht_partitioner *partitioner, const struct ht_piece *piece,
                       int part_count, const SCOTCH_Num sizes[], SCOTCH_Num parts[]);

#endif
