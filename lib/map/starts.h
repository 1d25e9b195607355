/* The orders from which the search for an objective starts. Each effort goes through all that the
 * lower ones do, and keeps their results as candidates, so it never ends up worse. */
#ifndef HT_MAP_STARTS_H
#define HT_MAP_STARTS_H

#include <hiertopo/map.h>

#define HT_NO_EFFORT (-1)

/* Runs from `fast` up to an enum hiertopo_effort. */
#define HT_EACH_EFFORT(effort, last)                                                               \
    for (int(effort) = HIERTOPO_EFFORT_FAST; (effort) != HT_NO_EFFORT;                             \
         (effort) = (effort) == (last)                 ? HT_NO_EFFORT                              \
                    : (effort) == HIERTOPO_EFFORT_FAST ? HIERTOPO_EFFORT_DEFAULT                   \
                                                       : HIERTOPO_EFFORT_BEST)

/* One for each effort, and a grid's regular blocks. */
#define HT_MAX_STARTS 4

/* From the least effort up. They need not cost less than the old order. */
struct ht_starts {
    int count;
    struct ht_start {
        int effort; /* that has found it */
        int *mapping;
    } at[HT_MAX_STARTS];
};

/* Copies the mapping, unless `starts` is NULL or has it for that effort. */
int ht_starts_add(struct ht_starts *starts, int effort, int count, const int mapping[]);

/* If there is no start yet, makes the mapping that of each effort up to `last`. */
int ht_starts_default(struct ht_starts *starts, int last, int count, const int mapping[]);

void ht_starts_free(struct ht_starts *starts);

#endif
