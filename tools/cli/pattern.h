/* The machine for a pattern, which may take its number of ranks from it. */
#ifndef HT_TOOLS_PATTERN_H
#define HT_TOOLS_PATTERN_H

#include "cli/machine.h"

/* As ht_machine_from_flags(), with as many ranks as the pattern then has. Leaves *machine NULL if
 * nothing describes one. */
int ht_machine_for_pattern(const struct ht_arguments *arguments, const char *text,
                           const char *hosts, int flags, hiertopo_machine **machine);

#endif
