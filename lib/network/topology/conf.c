/* The lines of a file: comments, escapes, continuations and Include. */
#include "base/alloc.h"
#include "base/words.h"
#include "network/topology/topology.h"

#include <string.h>

#define INCLUDE "include"
#define MAX_INCLUDE_DEPTH 16
#define MAX_INCLUDES 4096

struct reading {
    struct ht_topology *topology;
    int depth;
    int includes;
};

/* Copies a line to *end, less its comment and escapes. Returns whether the next line joins it. */
static bool append_line(const char *line, char **end)
{
    for (; *line && *line != '#'; line++) {
        if (*line == '\\') {
            char next = line[1 + strspn(line + 1, HT_BLANKS)];
            if (!next || (next == '#' && line[1] != '#'))
                return true;
            line++;
        }
        *(*end)++ = *line;
    }
    return false;
}

/* Joins the lines that continue `line` to it, in place: the text only ever moves backwards. */
static char *join_lines(struct ht_reader *reader, char *line)
{
    char *end = line;

    for (const char *part = line; part && append_line(part, &end);) {
        const char *untrimmed = reader->rest;

        part = ht_reader_line(reader);
        /* Indentation parts two pairs, but must not break a list after its comma. */
        if (part && part != untrimmed && end > line && end[-1] != ',')
            *end++ = ' ';
    }
    *end = '\0';
    return ht_trim(line);
}

static int read_lines(struct reading *reading, struct ht_reader *reader);

static int include(struct reading *reading, struct ht_origin origin, const char *name)
{
    HT_AUTO(ht_reader_close) struct ht_reader reader = {0};
    HT_AUTO_FREE char *path = NULL;

    if (!*name)
        return ht_origin_fail(origin, HIERTOPO_ERR_FILE, "Include names no file");
    if (reading->depth == MAX_INCLUDE_DEPTH)
        return ht_origin_fail(origin, HIERTOPO_ERR_LIMIT,
                              "Include %s is more than %d deep; does a file include itself?", name,
                              MAX_INCLUDE_DEPTH);
    if (reading->includes++ == MAX_INCLUDES)
        return ht_origin_fail(origin, HIERTOPO_ERR_LIMIT,
                              "Include %s is past the limit of %d files", name, MAX_INCLUDES);

    HT_TRY(ht_path_beside(origin.file, name, &path));
    HT_TRY(ht_at_origin(origin, ht_reader_open(&reader, path)));
    reading->depth++;
    HT_TRY(read_lines(reading, &reader));
    reading->depth--;
    return HIERTOPO_SUCCESS;
}

static int read_lines(struct reading *reading, struct ht_reader *reader)
{
    struct ht_origin origin = {.file = reader->name};

    HT_TRY(ht_topology_keep(reading->topology, &origin.file));
    for (char *line; (line = ht_reader_line(reader));) {
        origin.line = reader->line;
        line = join_lines(reader, line);

        if (ht_starts_with_word(line, INCLUDE))
            HT_TRY(include(reading, origin, ht_unquote(ht_trim(line + strlen(INCLUDE)))));
        else if (*line)
            HT_TRY(ht_conf_add_line(line, origin, reading->topology));
    }
    return HIERTOPO_SUCCESS;
}

int ht_conf_read(struct ht_reader *reader, struct ht_topology *topology)
{
    HT_TRY(read_lines(&(struct reading){.topology = topology}, reader));
    if (topology->count == 0)
        return ht_fail(HIERTOPO_ERR_FILE, "%s describes no switch, block, ring or torus",
                       reader->name);
    return HIERTOPO_SUCCESS;
}
