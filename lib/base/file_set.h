/* Named files in memory. */
#ifndef HT_BASE_FILE_SET_H
#define HT_BASE_FILE_SET_H

#include "base/output.h"

struct ht_named_file {
    char *name;
    struct ht_memory_file content;
};

/* Starts as all zero. */
struct ht_file_set {
    size_t count, capacity;
    struct ht_named_file *files;
};

/* Opens another file for writing, and closes the one before. */
int ht_file_set_add(struct ht_file_set *set, const char *name, FILE **file);

/* Closes the last file, if that is open. */
int ht_file_set_finish(struct ht_file_set *set);
void ht_file_set_free(struct ht_file_set *set);

#endif
