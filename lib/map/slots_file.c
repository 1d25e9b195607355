#include "map/slots_file.h"

#include "base/alloc.h"
#include "base/words.h"
#include "map/slots.h"
#include "traffic/fields.h"

#include <inttypes.h>

static int parse_header(struct ht_reader *text, int64_t *count, int64_t *levels)
{
    char *line = ht_reader_content(text, HT_COMMENT_MARKS);

    if (!line)
        return ht_reader_fail(text, "the header SLOTS LEVELS is missing");
    HT_TRY(ht_field_next(text, &line, "the number of slots", 1, HT_MAX_RANKS, count));
    HT_TRY(ht_field_next(text, &line, "the number of levels", 0, HT_MAX_LEVELS, levels));
    HT_TRY(ht_fields_end(text, &line));

    /* Without levels, the other lines are all blank. */
    int64_t lines = ht_lines_left(text, HT_BLANKS);
    if (lines != (*levels ? *count + 1 : 0))
        return ht_reader_fail(text,
                              "the header claims %" PRId64 " slots of %" PRId64
                              " levels, after a line of costs; %" PRId64 " lines follow it",
                              *count, *levels, lines);
    if (*count * (*levels ? *levels : 1) > (int64_t)text->size)
        return ht_reader_fail(text,
                              "the header claims %" PRId64 " slots of %" PRId64
                              " levels; the file has %zu bytes",
                              *count, *levels, text->size);
    return HIERTOPO_SUCCESS;
}

/* The header has made sure that there is a line. */
static int parse_row(struct ht_reader *text, int64_t levels, const char *what, int64_t least,
                     int64_t most, int64_t row[])
{
    char *line = ht_reader_content(text, HT_COMMENT_MARKS);

    for (int level = 0; level < levels; level++)
        HT_TRY(ht_field_next(text, &line, what, least, most, &row[level]));
    return ht_fields_end(text, &line);
}

static int parse_ids(struct ht_reader *text, int64_t count, int64_t levels, int ids[])
{
    int64_t row[HT_MAX_LEVELS];

    for (int slot = 0; levels > 0 && slot < count; slot++) {
        HT_TRY(parse_row(text, levels, "a level's id", INT_MIN, INT_MAX, row));
        for (int level = 0; level < levels; level++)
            *ids++ = (int)row[level];
    }
    return HIERTOPO_SUCCESS;
}

int ht_slots_parse(struct ht_reader *text, hiertopo_slots **slots)
{
    int64_t costs[HT_MAX_LEVELS];
    int64_t count = 0;
    int64_t levels = 0;
    HT_AUTO_FREE int *ids = NULL;

    *slots = NULL;
    HT_TRY(parse_header(text, &count, &levels));
    if (levels > 0)
        HT_TRY(parse_row(text, levels, "a level's cost", 0, INT64_MAX, costs));
    HT_TRY(HT_ALLOC(ids, count * levels));

    HT_TRY(parse_ids(text, count, levels, ids));
    return hiertopo_slots_create((int)count, (int)levels, costs, ids, slots);
}

int ht_slots_read(const char *path, hiertopo_slots **slots)
{
    HT_AUTO(ht_reader_close) struct ht_reader text = {0};

    *slots = NULL;
    HT_TRY(ht_reader_open(&text, path));
    return ht_slots_parse(&text, slots);
}
