/* What `show` and `map` say of a job's GPUs and NICs. */
#ifndef HT_TOOLS_OUTLINE_DEVICES_H
#define HT_TOOLS_OUTLINE_DEVICES_H

#include "base/json.h"
#include "machine/machine.h"

/* Lines on idle GPUs, on NICs that are down, on variables that are not understood, and on hosts
 * that MPI has cut into several. `gap` is printed before the first. */
int ht_print_device_remarks(const hiertopo_machine *machine, const char *gap, FILE *file);

/* The members "idle_gpus" and "nics_down" of a host. */
void ht_print_json_unused_devices(const hiertopo_machine *machine, int host, struct ht_json *json);

/* The members "host", "cpus", "gpu" and "nic" of a rank. */
void ht_print_json_place(const hiertopo_machine *machine, int rank, struct ht_json *json);

#endif
