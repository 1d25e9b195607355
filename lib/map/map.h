#ifndef HT_MAP_MAP_H
#define HT_MAP_MAP_H

#include <hiertopo/map.h>

/* An enum hiertopo_kept in words. */
const char *ht_kept_text(int kept);

#endif
