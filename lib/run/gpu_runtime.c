#include "run/gpu_runtime.h"

#include "base/alloc.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

/* A runtime that is linked statically still opens its driver. Python's packages add a hash to the
 * name, so only its start counts. */
static const char *const libraries[] = {
    NULL, "libcudart", "libcuda.so", "libamdhip64", "libhsa-runtime64", "libze_loader", "libsycl",
};

struct search {
    unsigned long long additions; /* of libraries to the process, at the last look */
    int found;
    bool has_begun;
};

static int look_at(struct dl_phdr_info *library, size_t size, void *state)
{
    const char *name = basename(library->dlpi_name);
    struct search *search = state;

    (void)size;
    if (!search->has_begun && library->dlpi_adds == search->additions)
        return 1;
    search->has_begun = true;
    search->additions = library->dlpi_adds;
    for (int number = 1; number < (int)HT_COUNT(libraries); number++)
        if (strncmp(name, libraries[number], strlen(libraries[number])) == 0)
            search->found = number;
    return search->found;
}

int ht_gpu_runtime(void)
{
    static _Thread_local struct search search;

    search.has_begun = false;
    if (!search.found)
        dl_iterate_phdr(look_at, &search);
    return search.found;
}

const char *ht_gpu_runtime_name(int number)
{
    return libraries[number];
}
