/* Reading who talks to whom from a file. */
#ifndef HT_TRAFFIC_RECORDING_H
#define HT_TRAFFIC_RECORDING_H

#include "base/reader.h"
#include "machine/save.h"
#include "traffic/profile.h"

#include <hiertopo/map.h>
#include <stdbool.h>

#define HT_INPUT_NAMES "auto|metis|matrix-market|dense|monitoring|scotch"
enum ht_input {
    HT_INPUT_AUTO,
    HT_INPUT_METIS,
    HT_INPUT_MARKET,
    HT_INPUT_DENSE,
    HT_INPUT_MONITORING,
    HT_INPUT_SCOTCH
};

struct ht_recording {
    hiertopo_graph *graph; /* NULL on failure */
    double scale;          /* the weights are the file's amounts times this; 1 for whole numbers */
    bool in_bytes;         /* else the file does not say what it counts */
    bool is_pattern;       /* each entry of the matrix counts 1 */
    struct ht_profile profile;  /* of a recording of version 2; else all zero */
    struct ht_file_set machine; /* likewise */
    bool is_sampled;            /* the graph has only samples of the profile's large groups */
};

void ht_recording_free(struct ht_recording *recording);

/* For Open MPI's monitoring files `path` is their prefix, their folder, or any one of them. */
int ht_traffic_file_read(const char *path, enum ht_input format, bool pattern,
                         struct ht_recording *recording);

/* Several paths must all be of one such set, as a shell's PREFIX.*.prof gives them. */
int ht_recording_check_set(int count, char *const paths[]);

int ht_traffic_file_parse(struct ht_reader *text, enum ht_input format, bool pattern,
                          struct ht_recording *recording);

#endif
