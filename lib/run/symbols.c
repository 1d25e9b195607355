#include "run/symbols.h"

#include <string.h>

const char *ht_next_symbol(const struct link_map *library, const char *prefix, const char *last)
{
    ElfW(Addr) start = 0;
    size_t size = 0;

    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            start = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* On some processors, the dynamic linker leaves it as an offset. */
    const char *names = (const char *)(start < library->l_addr ? library->l_addr + start : start);
    const char *from = last ? last + 1 : names;

    /* A name may be stored as the end of a longer one. */
    return from ? memmem(from, size - (size_t)(from - names), prefix, strlen(prefix)) : NULL;
}
