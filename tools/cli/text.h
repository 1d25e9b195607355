/* Printing lists of ranks and hosts. */
#ifndef HT_TOOLS_TEXT_H
#define HT_TOOLS_TEXT_H

#include "base/print.h"

/* Ascending ranks as 0-3,8,10-16:2, where :2 is a stride. */
void ht_print_ranks(FILE *file, const int ranks[], int count);

/* Likewise, but "..." stands for whatever follows the first `most` runs. */
#define HT_SHORT_LIST 8
void ht_print_some_ranks(FILE *file, const int ranks[], int count, int most);

/* The same for names, as a hostlist such as n[08-11],login. */
void ht_print_some_names(FILE *file, const char *const names[], int count, int most);

#endif
