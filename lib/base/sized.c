#include "base/sized.h"

#include "base/status.h"

#include <string.h>

#define LARGEST_STRUCT 65536

static size_t size_of(const void *sized)
{
    return *(const size_t *)sized;
}

int ht_sized_check(const void *theirs, const char *name)
{
    if (theirs && (size_of(theirs) <= sizeof(size_t) || size_of(theirs) > LARGEST_STRUCT))
        return ht_fail(HIERTOPO_ERR_ARG, "%s->size is %zu; set it to sizeof *%s", name,
                       size_of(theirs), name);
    return HIERTOPO_SUCCESS;
}

void ht_sized_copy(void *to, const void *from)
{
    if (!to || !from)
        return;

    size_t room = size_of(to);
    size_t common = room < size_of(from) ? room : size_of(from);
    memcpy(to, from, common);
    memset((char *)to + common, 0, room - common);
    *(size_t *)to = room;
}
