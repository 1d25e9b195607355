/* Numbers distinct names from 0, in the order of their first mention. Starts as all zero. */
#ifndef HT_NETWORK_NAMES_H
#define HT_NETWORK_NAMES_H

#include <stddef.h>

/* Equal texts with different tags are different names. */
struct ht_name {
    char *text;
    int tag;
};

struct ht_names {
    int count;
    struct ht_name *entries;
    int *buckets; /* a hash table of numbers plus 1 */
    size_t entry_capacity;
    size_t bucket_count;
};

/* Finds or adds. The name is new if *number is the count before the call. */
int ht_names_add(struct ht_names *names, int tag, const char *text, int *number);

/* The name's number, or -1. */
int ht_names_find(const struct ht_names *names, int tag, const char *text);

/* Always adds a name: `wanted`, changed as far as is needed to make it new, no longer than
 * `longest`, and safe in a hostlist. */
int ht_names_add_distinct(struct ht_names *names, const char *wanted, int longest);

static inline const char *ht_names_text(const struct ht_names *names, int number)
{
    return names->entries[number].text;
}

void ht_names_free(struct ht_names *names);

#endif
