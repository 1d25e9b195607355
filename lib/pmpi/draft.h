/* A file that replaces another only once it is complete. All calls return 0 or an errno value. */
#ifndef HT_PMPI_DRAFT_H
#define HT_PMPI_DRAFT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct ht_draft {
    FILE *file; /* NULL if it could not be opened */
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64]; /* empty for a device or a pipe, which is written directly */
};

int ht_draft_open(const char *path, struct ht_draft *draft);

/* Whether the file could be written. Changes nothing, and opens no pipe. */
int ht_draft_try(const char *path);

/* Puts an open draft in place if it is to be kept and was written in full; else removes it. */
int ht_draft_close(struct ht_draft *draft, bool keep);

#endif
