/* Checked allocation. Everything here is released with free(). */
#ifndef HT_BASE_ALLOC_H
#define HT_BASE_ALLOC_H

#include "base/status.h"

#include <stddef.h>
#include <stdlib.h>

/* Zeroed memory, also for a count of 0; or NULL, with the message set. */
void *ht_alloc(size_t count, size_t size);

/* Points `pointer` at `count` zeroed elements, and yields a status. */
#define HT_ALLOC(pointer, count)                                                                   \
    (((pointer) = ht_alloc((size_t)(count), sizeof *(pointer))) ? HIERTOPO_SUCCESS                 \
                                                                : HIERTOPO_ERR_NOMEM)

/* The array, moved if need be; *capacity stays below `count` if it could not grow. */
void *ht_reserve(void *array, size_t *capacity, size_t count, size_t size);

/* Makes room for `count` elements, and yields a status. New room is not zeroed; on failure the
 * array stays as it was. `capacity` is a size_t variable. */
#define HT_RESERVE(array, capacity, count)                                                         \
    ((array) = ht_reserve((array), &(capacity), (size_t)(count), sizeof *(array)),                 \
     (array) && (capacity) >= (size_t)(count) ? HIERTOPO_SUCCESS : HIERTOPO_ERR_NOMEM)

/* A copy of `count` elements; or NULL, with the message set. */
void *ht_copy(const void *elements, size_t count, size_t size);

/* Before a local variable: release(&variable) is called wherever its block is left, so that steps
 * can return with HT_TRY(). The variable must have an initializer. Not for what MPI's collective
 * calls release. */
#define HT_AUTO(release) __attribute__((cleanup(release)))

/* The same for a pointer to memory. */
#define HT_AUTO_FREE HT_AUTO(ht_free_at)

static inline void ht_free_at(void *pointer)
{
    free(*(void **)pointer);
}

/* Sets *text to a new formatted string. */
int ht_format(char **text, const char *format, ...) HT_PRINTF(2);

#endif
