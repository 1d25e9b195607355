#include "map/starts.h"

#include "base/alloc.h"

#include <string.h>

int ht_starts_add(struct ht_starts *starts, int effort, int count, const int mapping[])
{
    const size_t size = (size_t)count * sizeof *mapping;
    int *copy;

    if (!starts)
        return HIERTOPO_SUCCESS;
    for (int i = 0; i < starts->count; i++)
        if (starts->at[i].effort == effort && memcmp(starts->at[i].mapping, mapping, size) == 0)
            return HIERTOPO_SUCCESS;
    HT_ASSERT(starts->count < HT_MAX_STARTS);
    HT_TRY(HT_ALLOC(copy, count));
    starts->at[starts->count++] = (struct ht_start){effort, memcpy(copy, mapping, size)};
    return HIERTOPO_SUCCESS;
}

int ht_starts_default(struct ht_starts *starts, int last, int count, const int mapping[])
{
    if (starts->count > 0)
        return HIERTOPO_SUCCESS;
    HT_EACH_EFFORT (effort, last)
        HT_TRY(ht_starts_add(starts, effort, count, mapping));
    return HIERTOPO_SUCCESS;
}

void ht_starts_free(struct ht_starts *starts)
{
    while (starts->count > 0)
        free(starts->at[--starts->count].mapping);
}
