#include "machine/network/names.h"

#include "base/alloc.h"

#include <stdint.h>
#include <string.h>

#define FIRST_BUCKET_COUNT 64
#define MAX_NAMES (1 << 28)

/* FNV-1a, with the well-mixed upper half folded in. */
static size_t hash(int tag, const char *text)
{
    uint64_t sum = 14695981039346656037U + (unsigned)tag;

    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 1099511628211U;
    return (size_t)(sum ^ sum >> 32);
}

const char *ht_names_text(const struct ht_names *names, int number)
{
    return names->text + names->entries[number].offset;
}

/* The bucket that holds the name, or the empty one where it belongs. */
static int *bucket_of(const struct ht_names *names, int tag, const char *text)
{
    for (size_t i = hash(tag, text);; i++) {
        int *bucket = &names->buckets[i & (names->bucket_count - 1)];
        int number = *bucket - 1;

        if (number < 0 ||
            (names->entries[number].tag == tag && strcmp(ht_names_text(names, number), text) == 0))
            return bucket;
    }
}

int ht_names_find(const struct ht_names *names, int tag, const char *text)
{
    return names->count ? *bucket_of(names, tag, text) - 1 : -1;
}

static int keep_half_empty(struct ht_names *names)
{
    if ((size_t)names->count < names->bucket_count / 2)
        return HIERTOPO_SUCCESS;
    if (names->count == MAX_NAMES)
        return ht_fail(HIERTOPO_ERR_LIMIT, "the network has more than %d names", MAX_NAMES);

    size_t count = names->bucket_count ? 2 * names->bucket_count : FIRST_BUCKET_COUNT;
    int *buckets;
    int status = HT_ALLOC(buckets, count);
    if (status != HIERTOPO_SUCCESS)
        return status;

    free(names->buckets);
    names->buckets = buckets;
    names->bucket_count = count;
    for (int number = 0; number < names->count; number++)
        *bucket_of(names, names->entries[number].tag, ht_names_text(names, number)) = number + 1;
    return HIERTOPO_SUCCESS;
}

int ht_names_add(struct ht_names *names, int tag, const char *text, int *number)
{
    size_t size = strlen(text) + 1;

    *number = ht_names_find(names, tag, text);
    if (*number >= 0)
        return HIERTOPO_SUCCESS;

    int status = keep_half_empty(names);
    if (status == HIERTOPO_SUCCESS)
        status = HT_RESERVE(names->entries, names->entry_capacity, names->count + 1);
    if (status == HIERTOPO_SUCCESS)
        status = HT_RESERVE(names->text, names->text_capacity, names->text_size + size);
    if (status != HIERTOPO_SUCCESS)
        return status;

    *number = names->count++;
    names->entries[*number] = (struct ht_name){names->text_size, tag};
    memcpy(names->text + names->text_size, text, size);
    names->text_size += size;
    *bucket_of(names, tag, text) = names->count;
    return HIERTOPO_SUCCESS;
}

void ht_names_free(struct ht_names *names)
{
    free(names->entries);
    free(names->text);
    free(names->buckets);
    *names = (struct ht_names){0};
}
