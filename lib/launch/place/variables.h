/* The variables that make a program use its rank's cores, GPU and NIC. */
#ifndef HT_LAUNCH_PLACE_VARIABLES_H
#define HT_LAUNCH_PLACE_VARIABLES_H

#include "machine/devices/visible.h"

#define HT_MAX_VARIABLES 12
#define HT_VALUE_SIZE (HT_MAX_GPUS * HT_SELECTOR_SIZE)

struct ht_variables {
    int count;
    struct {
        const char *name;
        char value[HT_VALUE_SIZE];
    } items[HT_MAX_VARIABLES];
};

struct ht_rank_setting {
    const struct ht_node *node;
    const struct ht_process *process;
    const struct ht_visible *visible;
    int sharers;     /* the ranks that run on its processors, itself included */
    bool all_gpus;   /* list the other GPUs after its own */
    bool named_nics; /* the option `nics` is set */
};

/* Leaves out those that are set already, except for a list of several GPUs, which is narrowed. */
void ht_variables_choose(const struct ht_rank_setting *setting, struct ht_variables *variables);

#endif
