/* METIS graphs: VERTICES EDGES [FMT [NCON]], then a line for each vertex. */
#include "base/alloc.h"
#include "base/words.h"
#include "traffic/adjacency.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <inttypes.h>
#include <string.h>

#define MAX_CONSTRAINTS 1024

struct metis {
    struct ht_reader *text;
    int64_t vertex_count, edge_count;
    int64_t leading;   /* a vertex's size and weights, which mapping has no use for */
    bool weighted;     /* each neighbor is followed by a weight */
    bool blanks_count; /* a blank line is a vertex without edges */
    struct ht_adjacency *lists;
};

static int parse_fmt(struct metis *metis, char *line)
{
    const char *word = ht_next_word(&line, HT_BLANKS);
    const char *ncon = ht_next_word(&line, HT_BLANKS);
    int64_t fmt = 0;
    int64_t constraints = 1;

    if (word && (word[strspn(word, "01")] || !ht_parse_integer(word, 0, 111, &fmt)))
        return ht_reader_fail(metis->text, "fmt is '%.40s', not up to three digits 0 or 1", word);
    if (ncon)
        HT_TRY(ht_field_parse(metis->text, ncon, "ncon", 0, MAX_CONSTRAINTS, &constraints));

    metis->weighted = fmt % 10;
    metis->leading = fmt / 100 + fmt / 10 % 10 * (constraints ? constraints : 1);
    return ht_fields_end(metis->text, &line);
}

static int parse_header(struct metis *metis, struct ht_source *source)
{
    struct ht_reader *text = metis->text;
    char *line = ht_reader_content(text, HT_COMMENT_MARKS);

    if (!line)
        return ht_reader_fail(text, "the header VERTICES EDGES is missing");
    HT_TRY(ht_field_next(text, &line, "the number of vertices", 1, HT_MAX_RANKS,
                         &metis->vertex_count));
    HT_TRY(ht_field_next(text, &line, "the number of edges", 0, INT64_MAX, &metis->edge_count));
    HT_TRY(parse_fmt(metis, line));
    metis->blanks_count = !metis->leading && ht_lines_left(text, HT_BLANKS) < metis->vertex_count;
    return ht_adjacency_start(metis->lists, source, metis->vertex_count);
}

static char *next_vertex_line(const struct metis *metis)
{
    if (!metis->blanks_count)
        return ht_reader_content(metis->text, HT_COMMENT_MARKS);

    for (char *line; (line = ht_reader_line(metis->text));) {
        size_t length = strcspn(line, HT_COMMENT_MARKS);
        if (length > 0 || !*line) {
            line[length] = '\0';
            return line;
        }
    }
    return NULL;
}

static int parse_vertex(struct metis *metis, int vertex, char *line)
{
    const struct ht_reader *text = metis->text;
    int64_t neighbor;
    int64_t unused;

    metis->lists->vertices[vertex] = (struct ht_listed_vertex){vertex + 1, text->line};
    for (int64_t i = 0; i < metis->leading; i++)
        HT_TRY(ht_field_next(text, &line, "the vertex's size or weight", 0, INT64_MAX, &unused));

    for (const char *word; (word = ht_next_word(&line, HT_BLANKS));) {
        int64_t weight = 1;

        HT_TRY(ht_field_parse(text, word, "a neighbor", 1, metis->vertex_count, &neighbor));
        if (metis->weighted)
            HT_TRY(ht_field_next(text, &line, "an edge's weight", 0, INT64_MAX, &weight));
        HT_TRY(ht_adjacency_add(metis->lists, vertex, (int)neighbor - 1, weight));
    }
    return HIERTOPO_SUCCESS;
}

static int parse_vertices(struct metis *metis)
{
    for (int vertex = 0; vertex < metis->vertex_count; vertex++) {
        char *line = next_vertex_line(metis);

        /* A last vertex without edges leaves no trace where the last newline is missing. */
        if (line)
            HT_TRY(parse_vertex(metis, vertex, line));
        else if (metis->leading || vertex < metis->vertex_count - 1)
            return ht_reader_fail(metis->text, "the file ends after %d of %" PRId64 " vertices",
                                  vertex, metis->vertex_count);
        else
            metis->lists->vertices[vertex] =
                (struct ht_listed_vertex){vertex + 1, metis->text->line + 1};
    }
    if (ht_reader_content(metis->text, HT_COMMENT_MARKS))
        return ht_reader_fail(metis->text, "more lines than the header's %" PRId64 " vertices%s",
                              metis->vertex_count,
                              metis->blanks_count ? "; a blank line is a vertex too" : "");
    return HIERTOPO_SUCCESS;
}

int ht_metis_parse(struct ht_source *source)
{
    HT_AUTO(ht_adjacency_free) struct ht_adjacency lists = {0};
    struct metis metis = {.text = source->text, .lists = &lists};

    HT_TRY(parse_header(&metis, source));
    long header_line = metis.text->line;
    HT_TRY(parse_vertices(&metis));
    HT_TRY(ht_adjacency_check_symmetry(&lists));

    /* Writers differ on whether loops count. */
    metis.text->line = header_line;
    if (metis.edge_count < lists.edges || metis.edge_count > lists.edges + lists.loops)
        return ht_reader_fail(metis.text,
                              "the header claims %" PRId64 " edges; the file holds %" PRId64,
                              metis.edge_count, lists.edges);
    return HIERTOPO_SUCCESS;
}
