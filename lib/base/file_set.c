#include "base/file_set.h"

#include "base/alloc.h"

int ht_file_set_add(struct ht_file_set *set, const char *name, FILE **file)
{
    HT_TRY(ht_file_set_finish(set));
    HT_TRY(HT_RESERVE(set->files, set->capacity, set->count + 1));

    struct ht_named_file *added = &set->files[set->count++];
    *added = (struct ht_named_file){0};
    HT_TRY(ht_format(&added->name, "%s", name));
    HT_TRY(ht_memory_file_open(&added->content));
    *file = added->content.file;
    return HIERTOPO_SUCCESS;
}

int ht_file_set_finish(struct ht_file_set *set)
{
    if (set->count == 0 || !set->files[set->count - 1].content.file)
        return HIERTOPO_SUCCESS;
    return ht_memory_file_close(&set->files[set->count - 1].content, HIERTOPO_SUCCESS);
}

void ht_file_set_free(struct ht_file_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        if (set->files[i].content.file)
            fclose(set->files[i].content.file);
        free(set->files[i].name);
        free(set->files[i].content.text);
    }
    free(set->files);
    *set = (struct ht_file_set){0};
}
