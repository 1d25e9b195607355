/* A probe's result in words. */
#ifndef HT_TOOLS_FINDINGS_H
#define HT_TOOLS_FINDINGS_H

#include "network/probe/probe.h"

/* What was found, and what is in doubt. `network` is the probe's; each line starts with `prefix`.
 */
int ht_print_findings(FILE *file, const char *prefix, const struct ht_probe *probe,
                      const struct ht_network *network, const struct ht_names *hosts);

#endif
