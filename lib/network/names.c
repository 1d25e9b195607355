#include "network/names.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "network/hostlist.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define FIRST_BUCKET_COUNT 64
#define MAX_NAMES (1 << 28)
#define ROOM_FOR_SUFFIX 12

/* The bucket that holds the name, or the empty one where it belongs. */
static int *bucket_of(const struct ht_names *names, int tag, const char *text)
{
    for (size_t i = ht_hash_bytes(ht_hash((unsigned)tag), text, strlen(text));; i++) {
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

    HT_TRY(HT_ALLOC(buckets, count));
    free(names->buckets);
    names->buckets = buckets;
    names->bucket_count = count;
    for (int number = 0; number < names->count; number++)
        *bucket_of(names, names->entries[number].tag, ht_names_text(names, number)) = number + 1;
    return HIERTOPO_SUCCESS;
}

int ht_names_add(struct ht_names *names, int tag, const char *text, int *number)
{
    *number = ht_names_find(names, tag, text);
    if (*number >= 0)
        return HIERTOPO_SUCCESS;

    HT_TRY(keep_half_empty(names));
    HT_TRY(HT_RESERVE(names->entries, names->entry_capacity, names->count + 1));
    names->entries[names->count] = (struct ht_name){ht_copy(text, strlen(text) + 1, 1), tag};
    if (!names->entries[names->count].text)
        return HIERTOPO_ERR_NOMEM;
    *number = names->count++;
    *bucket_of(names, tag, text) = names->count;
    return HIERTOPO_SUCCESS;
}

int ht_names_add_distinct(struct ht_names *names, const char *wanted, int longest)
{
    char name[HT_MAX_HOSTLIST_NAME + 1];
    int number;

    snprintf(name, sizeof name, "%.*s", longest, *wanted ? wanted : "_");
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".-", *at))
            *at = '_';

    size_t stem = strnlen(name, (size_t)longest - ROOM_FOR_SUFFIX);
    for (int suffix = names->count; ht_names_find(names, 0, name) >= 0; suffix++)
        snprintf(name + stem, sizeof name - stem, "-%d", suffix);
    return ht_names_add(names, 0, name, &number);
}

void ht_names_free(struct ht_names *names)
{
    for (int number = 0; number < names->count; number++)
        free(names->entries[number].text);
    free(names->entries);
    free(names->buckets);
    *names = (struct ht_names){0};
}
