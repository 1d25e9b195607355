/* Reading who talks to whom from a file. */
#ifndef HT_TRAFFIC_READ_H
#define HT_TRAFFIC_READ_H

#include "base/reader.h"
#include "traffic/traffic.h"

#define HT_INPUT_NAMES "auto|metis|matrix-market|dense|monitoring|scotch|edges"
enum ht_input {
    HT_INPUT_AUTO,
    HT_INPUT_METIS,
    HT_INPUT_MARKET,
    HT_INPUT_DENSE,
    HT_INPUT_MONITORING,
    HT_INPUT_SCOTCH,
    HT_INPUT_EDGES
};

/* For Open MPI's monitoring files `path` is their prefix, their folder, or any one of them. With
 * `pattern`, each entry of a matrix counts 1. On failure the traffic is all zero. */
int ht_traffic_read(const char *path, enum ht_input format, bool pattern,
                    struct ht_traffic *traffic);
int ht_traffic_parse(struct ht_reader *text, enum ht_input format, bool pattern,
                     struct ht_traffic *traffic);

/* Whether the name stands for a pattern, since no file has it. */
bool ht_names_pattern(const char *name);

/* Several paths must all be of one such set, as a shell's PREFIX.*.prof gives them. */
int ht_traffic_check_paths(int count, char *const paths[]);

#endif
