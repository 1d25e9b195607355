/* Printing lists of hosts. */
#ifndef HT_TOOLS_TEXT_H
#define HT_TOOLS_TEXT_H

#include "base/print.h"

/* As ht_print_some_ranks(), but a hostlist such as n[08-11],login. */
void ht_print_some_names(FILE *file, const char *const names[], int count, int most);

#endif
