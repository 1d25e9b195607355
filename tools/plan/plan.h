/* What `hiertopo map` works out, and the ways to put it: a file, a summary, a picture. */
#ifndef HT_TOOLS_PLAN_H
#define HT_TOOLS_PLAN_H

#include "cli/machine.h"
#include "map/cost.h"
#include "traffic/recording.h"

#define HT_FORMAT_NAMES "mapping|rankfile|hydra|slurm|cray"
enum ht_format {
    HT_FORMAT_MAPPING,
    HT_FORMAT_RANKFILE,
    HT_FORMAT_HYDRA,
    HT_FORMAT_SLURM,
    HT_FORMAT_CRAY
};

struct ht_launch_plan {
    const char *source; /* the traffic's file */
    const char *path;   /* of the output; NULL for standard output */
    enum ht_format format;
    const struct ht_options *options;
    bool is_placed;     /* by --place */
    int cores_per_rank; /* 0 if not given */

    struct ht_recording recording;
    hiertopo_machine *machine; /* NULL where the slots come from a file */
    bool is_as_recorded;       /* the machine is the recording's own */
    hiertopo_slots *slots;     /* slot s is where the machine's rank s stands */

    int *mapping; /* the slot of each rank */
    hiertopo_map_report report;
    struct ht_level_sums before, after;
};

#endif
