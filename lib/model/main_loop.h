/* The part of a short run that a long one would mostly consist of. */
#ifndef HT_MODEL_MAIN_LOOP_H
#define HT_MODEL_MAIN_LOOP_H

#include "traffic/traffic.h"

/* The marked phase; else the last one that repeats itself, and is neither a trifle nor the epilogue
 * of a far longer loop; else HIERTOPO_NONE. */
int ht_main_loop(const struct ht_traffic *traffic);

#endif
