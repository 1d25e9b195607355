/* A FILE that writes to memory. */
#ifndef HT_TOOLS_BUFFER_H
#define HT_TOOLS_BUFFER_H

#include <stdio.h>

/* The caller frees `text`, also on failure. */
struct ht_buffer {
    FILE *file;
    char *text;
    size_t size;
};

int ht_buffer_open(struct ht_buffer *buffer);

/* Closes the file. Returns `status` if that is a failure, else whether all was written. */
int ht_buffer_finish(struct ht_buffer *buffer, int status);

#endif
