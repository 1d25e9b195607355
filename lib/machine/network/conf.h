/* Slurm's topology.conf, the output of `scontrol show topology`, and our TorusName line. */
#ifndef HT_MACHINE_NETWORK_CONF_H
#define HT_MACHINE_NETWORK_CONF_H

#include "machine/network/topology.h"

#define HT_MAX_INCLUDE_DEPTH 16
#define HT_MAX_INCLUDES 4096

/* Reads the text, and the files that it includes. */
int ht_conf_read(struct ht_reader *reader, struct ht_topology *topology);

/* Adds what one line of Key=value pairs states; cuts the text up. */
int ht_conf_add_line(char *text, struct ht_origin origin, struct ht_topology *topology);

#endif
