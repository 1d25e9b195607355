/* A whole machine from a description, with no MPI job. */
#ifndef HT_LAUNCH_DESCRIBE_H
#define HT_LAUNCH_DESCRIBE_H

#include "machine/machine.h"

/* From the layout; if that is NULL, from the option `placement`. NULL on failure. */
int ht_machine_describe(const hiertopo_layout *layout, const struct ht_options *options,
                        bool with_devices, hiertopo_machine **machine);

/* Puts the values of a public call's "NAME=VALUE" strings, which may be NULL, in their rows. */
int ht_take_option_pairs(const char *const pairs[], const char *given[]);

#endif
