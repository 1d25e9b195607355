#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int fits(size_t count, size_t size)
{
    return count <= PTRDIFF_MAX / size;
}

static void *report(void *memory, size_t count, size_t size)
{
    if (!memory)
        ht_set_error("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *ht_alloc(size_t count, size_t size)
{
    return report(fits(count, size) ? calloc(count ? count : 1, size) : NULL, count, size);
}

void *ht_reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    if (array && count <= *capacity)
        return array;

    size_t room = *capacity + *capacity / 2 + 16;
    if (room < count)
        room = count;
    void *moved = report(fits(room, size) ? realloc(array, room * size) : NULL, room, size);
    if (!moved)
        return array;
    *capacity = room;
    return moved;
}

void *ht_copy(const void *elements, size_t count, size_t size)
{
    void *copy = ht_alloc(count, size);

    return copy && count ? memcpy(copy, elements, count * size) : copy;
}

int ht_format(char **text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return HIERTOPO_SUCCESS;
    *text = NULL;
    return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory for a string");
}
