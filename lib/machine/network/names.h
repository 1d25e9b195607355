/* Numbers distinct names from 0, in the order of their first mention. Starts as all zero. */
#ifndef HT_MACHINE_NETWORK_NAMES_H
#define HT_MACHINE_NETWORK_NAMES_H

#include <stddef.h>

/* Equal texts with different tags are different names. */
struct ht_name {
    size_t offset; /* in `text` */
    int tag;
};

struct ht_names {
    int count;
    struct ht_name *entries;
    char *text;
    size_t text_size;
    int *buckets; /* a hash table of numbers plus 1 */
    size_t entry_capacity;
    size_t text_capacity;
    size_t bucket_count;
};

/* Finds or adds. The name is new if *number is the count before the call. */
int ht_names_add(struct ht_names *names, int tag, const char *text, int *number);

/* The name's number, or -1. */
int ht_names_find(const struct ht_names *names, int tag, const char *text);

/* Valid until the next name is added. */
const char *ht_names_text(const struct ht_names *names, int number);

void ht_names_free(struct ht_names *names);

#endif
