/* A probe's result in words. */
#ifndef HT_TOOLS_FINDINGS_H
#define HT_TOOLS_FINDINGS_H

#include "comm/probe/probe.h"

/* What was found, and what is in doubt. Each line starts with `prefix`. */
int ht_print_findings(FILE *file, const char *prefix, const struct ht_measured *measured);

#endif
