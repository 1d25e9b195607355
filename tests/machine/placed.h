/* Described jobs from the text of a placement file. */
#ifndef TEST_PLACED_H
#define TEST_PLACED_H

#include "support/support.h"

#include "launch/describe.h"
#include "map/slots.h"

/* With the default options. */
hiertopo_slots *slots_of(const char *node, const char *text);

/* Such as "host 2 100, core 8 1": each level's name, group count and cost. Valid until the next
 * call. */
const char *levels_of(const char *node, const char *text);

#endif
