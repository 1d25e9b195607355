/* The line reader behind every text format. It takes LF, CRLF and CR line ends, a UTF-8 byte order
 * mark and a missing last newline. Lines are cut in place, and live until the reader is closed. */
#ifndef HT_BASE_READER_H
#define HT_BASE_READER_H

#include "base/status.h"

#include <stddef.h>

#define HT_MAX_FILE_SIZE ((size_t)2 << 30)

struct ht_reader {
    char *name;  /* for messages */
    char *data;  /* owns the text */
    char *rest;  /* what is not read yet, as one string */
    size_t size; /* of the whole text: bounds what a header may claim */
    long line;   /* the number of the line last returned, from 1 */
};

/* Both leave the reader safe to close, also on failure. */
int ht_reader_open(struct ht_reader *reader, const char *path);
int ht_reader_open_text(struct ht_reader *reader, const char *name, const void *text, size_t size);
void ht_reader_close(struct ht_reader *reader);

/* The next line, trimmed and maybe empty; NULL at the end. */
char *ht_reader_line(struct ht_reader *reader);

/* The next line that holds more than blanks and a comment, which starts at any of `marks`. */
char *ht_reader_content(struct ht_reader *reader, const char *marks);

struct ht_origin {
    const char *file;
    long line;
};

/* Yields `status`; if that is a failure, puts "FILE:LINE: " before the message. */
static inline int ht_at_origin(struct ht_origin origin, int status)
{
    if (status != HIERTOPO_SUCCESS)
        ht_set_error("%s:%ld: %s", origin.file, origin.line ? origin.line : 1,
                     hiertopo_last_error());
    return status;
}

#define ht_origin_fail(origin, status, ...) ht_at_origin((origin), ht_fail((status), __VA_ARGS__))
#define ht_reader_fail(reader, ...)                                                                \
    ht_origin_fail(((struct ht_origin){(reader)->name, (reader)->line}), HIERTOPO_ERR_FILE,        \
                   __VA_ARGS__)

/* The start of a file as a string, and its length; empty if it cannot be read. For /proc and /sys
 * too, whose files claim sizes that they do not have. */
size_t ht_read_start(const char *path, char text[], size_t size);

/* Sets *path to where `name` leads when it is written in the file `from`. */
int ht_path_beside(const char *from, const char *name, char **path);

#endif
