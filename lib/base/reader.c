#include "base/reader.h"

#include "base/alloc.h"
#include "base/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define CHUNK 65536
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static int append(struct ht_reader *reader, size_t *capacity, const void *bytes, size_t count)
{
    if (count && memchr(bytes, '\0', count))
        return ht_fail(HIERTOPO_ERR_FILE,
                       "%s holds NUL bytes: it is binary or UTF-16; save it as UTF-8 text",
                       reader->name);
    if (count > HT_MAX_FILE_SIZE - reader->size)
        return ht_fail(HIERTOPO_ERR_LIMIT, "%s is larger than 2 GiB", reader->name);

    HT_TRY(HT_RESERVE(reader->data, *capacity, reader->size + count + 1));
    if (count)
        memcpy(reader->data + reader->size, bytes, count);
    reader->size += count;
    reader->data[reader->size] = '\0';
    reader->rest = reader->data;
    if (strncmp(reader->rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        reader->rest += strlen(BYTE_ORDER_MARK);
    return HIERTOPO_SUCCESS;
}

static int cannot_read(const char *path)
{
    return ht_fail(HIERTOPO_ERR_FILE, "cannot read %s: %s", path, strerror(errno));
}

static int append_file(struct ht_reader *reader, FILE *file)
{
    HT_AUTO_FREE char *chunk = NULL;
    size_t capacity = 0;

    HT_TRY(HT_ALLOC(chunk, CHUNK));
    while (!feof(file)) {
        size_t count = fread(chunk, 1, CHUNK, file);
        HT_TRY(ferror(file) ? cannot_read(reader->name) : append(reader, &capacity, chunk, count));
    }
    return HIERTOPO_SUCCESS;
}

int ht_reader_open(struct ht_reader *reader, const char *path)
{
    *reader = (struct ht_reader){0};
    HT_TRY(ht_format(&reader->name, "%s", path));

    FILE *file = fopen(path, "re");
    if (!file)
        return cannot_read(path);

    int status = append_file(reader, file);
    fclose(file);
    return status;
}

int ht_reader_open_text(struct ht_reader *reader, const char *name, const void *text, size_t size)
{
    size_t capacity = 0;

    *reader = (struct ht_reader){0};
    HT_TRY(ht_format(&reader->name, "%s", name));
    return append(reader, &capacity, text, size);
}

void ht_reader_close(struct ht_reader *reader)
{
    free(reader->name);
    free(reader->data);
    *reader = (struct ht_reader){0};
}

char *ht_reader_line(struct ht_reader *reader)
{
    char *line = reader->rest;

    if (!line || !*line)
        return NULL;

    char *end = line + strcspn(line, "\r\n");
    reader->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    reader->line++;
    *end = '\0';
    return ht_trim(line);
}

char *ht_reader_content(struct ht_reader *reader, const char *marks)
{
    for (char *line; (line = ht_reader_line(reader));) {
        line[strcspn(line, marks)] = '\0';
        if (*line)
            return ht_trim(line);
    }
    return NULL;
}

size_t ht_read_start(const char *path, char text[], size_t size)
{
    FILE *file = fopen(path, "re");
    const size_t length = file ? fread(text, 1, size - 1, file) : 0;

    if (file)
        fclose(file);
    text[length] = '\0';
    return length;
}

int ht_path_beside(const char *from, const char *name, char **path)
{
    const char *slash = strrchr(from, '/');
    int folder_length = slash && *name != '/' ? (int)(slash - from) + 1 : 0;

    return ht_format(path, "%.*s%s", folder_length, from, name);
}
