/* Slots files: SLOTS LEVELS, a line of costs, then a line of ids for each slot. */
#ifndef HT_MAP_SLOTS_FILE_H
#define HT_MAP_SLOTS_FILE_H

#include "base/reader.h"

#include <hiertopo/map.h>

/* *slots is NULL on failure. */
int ht_slots_read(const char *path, hiertopo_slots **slots);
int ht_slots_parse(struct ht_reader *text, hiertopo_slots **slots);

#endif
