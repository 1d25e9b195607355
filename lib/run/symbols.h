/* The names in a loaded library's table of dynamic symbols. */
#ifndef HT_RUN_SYMBOLS_H
#define HT_RUN_SYMBOLS_H

#include <link.h>

/* The first name that it defines or uses, and that starts with `prefix`; after `last`, unless that
 * is NULL. NULL if there is none. */
__attribute__((visibility("hidden"))) const char *
ht_next_symbol(const struct link_map *library, const char *prefix, const char *last);

#endif
