/* Public structs that start with their own size, so that callers may be older or newer than the
 * library. A member that one side lacks reads as 0. */
#ifndef HT_BASE_SIZED_H
#define HT_BASE_SIZED_H

#include <stddef.h>

/* Fails if the caller's struct, an argument of that name, has no plausible size. NULL passes. */
int ht_sized_check(const void *theirs, const char *name);

/* Copies all but the size itself. `to` must have its size set. Does nothing if either is NULL. */
void ht_sized_copy(void *to, const void *from);

#endif
