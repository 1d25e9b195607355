/* Matrix Market files, which recordings of version 1 are too. */
#include "base/words.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <inttypes.h>
#include <string.h>

struct market {
    struct ht_reader *text;
    struct ht_source *source;
    bool sparse, symmetric, skew;
    int value_count; /* of an entry: 0 in a file that is a pattern, 2 for a complex number */
    int64_t size, entry_count;
};

/* A word of the banner, which may describe a matrix whose values cannot be traffic. */
struct choice {
    const char *name;
    int meaning;
    bool needs_pattern;
};

static int next_choice(const struct market *market, char **line, const char *usable, int *meaning,
                       const struct choice choices[], size_t count, size_t stride)
{
    const char *word = ht_next_word(line, HT_BLANKS);
    int found = word ? ht_find_name(word, choices, count, stride) : -1;

    if (found < 0 || (choices[found].needs_pattern && !market->source->pattern))
        return ht_reader_fail(market->text, "the banner has '%.40s' where traffic needs %s%s",
                              word ? word : "", usable, found < 0 ? "" : HT_PATTERN_ADVICE);
    *meaning = choices[found].meaning;
    return HIERTOPO_SUCCESS;
}

static int parse_banner(struct market *market)
{
    static const struct choice objects[] = {{"matrix", 0, false}};
    static const struct choice layouts[] = {{"array", 0, false}, {"coordinate", 1, false}};
    static const struct choice fields[] = {
        {"pattern", 0, false}, {"integer", 1, false},          {"real", 1, false},
        {"double", 1, false},  {"unsigned-integer", 1, false}, {"complex", 2, true}};
    static const struct choice symmetries[] = {{"general", 0, false},
                                               {"symmetric", 1, false},
                                               {"hermitian", 1, true},
                                               {"skew-symmetric", -1, true}};
    struct ht_reader *text = market->text;
    int object, layout, symmetry;
    char *line;

    while ((line = ht_reader_line(text)) && !ht_after(HT_MARKET_BANNER, line))
        continue;
    if (!line)
        return ht_reader_fail(text, "no line starts with %s", HT_MARKET_BANNER);
    line += strlen(HT_MARKET_BANNER);

    HT_TRY(next_choice(market, &line, "matrix", &object, HT_TABLE(objects)));
    HT_TRY(next_choice(market, &line, "coordinate or array", &layout, HT_TABLE(layouts)));
    HT_TRY(next_choice(market, &line, "integer, real or pattern", &market->value_count,
                       HT_TABLE(fields)));
    HT_TRY(next_choice(market, &line, "general or symmetric", &symmetry, HT_TABLE(symmetries)));
    market->sparse = layout;
    market->symmetric = symmetry != 0;
    market->skew = symmetry < 0;
    if (market->value_count == 0 && !market->sparse)
        return ht_reader_fail(text, "an array cannot be a pattern");
    return HIERTOPO_SUCCESS;
}

static int parse_size(struct market *market)
{
    struct ht_reader *text = market->text;
    char *line = ht_reader_content(text, HT_COMMENT_MARKS);
    int64_t columns;

    if (!line)
        return ht_reader_fail(text, "the line with the matrix's size is missing");
    HT_TRY(ht_field_next(text, &line, "the number of rows", 1, HT_MAX_RANKS, &market->size));
    HT_TRY(ht_field_next(text, &line, "the number of columns", 1, HT_MAX_RANKS, &columns));
    if (columns != market->size)
        return ht_reader_fail(text, "the matrix is %" PRId64 " x %" PRId64 ", not square",
                              market->size, columns);

    market->entry_count =
        market->symmetric ? columns * (columns + (market->skew ? -1 : 1)) / 2 : columns * columns;
    if (market->sparse)
        HT_TRY(ht_field_next(text, &line, "the number of entries", 0, INT64_MAX,
                             &market->entry_count));
    HT_TRY(ht_fields_end(text, &line));

    int64_t lines = ht_lines_left(text, HT_BLANKS);
    if (lines != market->entry_count)
        return ht_reader_fail(text,
                              "the header claims %" PRId64 " entries; the file holds %" PRId64,
                              market->entry_count, lines);
    return ht_check_rank_count(text, market->size);
}

/* A sparse matrix's pattern has all that it stores, even a 0. */
static int parse_value(const struct market *market, char *line, struct ht_amount *amount)
{
    bool in_pattern = market->sparse;

    for (int i = 0; i < market->value_count; i++) {
        const char *word = ht_next_word(&line, HT_BLANKS);

        if (!word)
            return ht_reader_fail(market->text, "the entry's value is missing");
        HT_TRY(ht_amount_parse(market->source, word, amount));
        in_pattern = in_pattern || amount->whole;
    }
    if (market->source->pattern || market->value_count == 0)
        *amount = (struct ht_amount){.whole = in_pattern};
    return ht_fields_end(market->text, &line);
}

/* In an array the position is given, counted from 1. */
static int parse_entry(struct market *market, char *line, int64_t row, int64_t column)
{
    struct ht_amount amount = {0};

    if (market->sparse) {
        HT_TRY(ht_field_next(market->text, &line, "the row", 1, market->size, &row));
        HT_TRY(ht_field_next(market->text, &line, "the column", 1, market->size, &column));
    }
    HT_TRY(parse_value(market, line, &amount));
    if (market->symmetric)
        HT_TRY(ht_amount_add(market->source, (int)column - 1, (int)row - 1, amount));
    return ht_amount_add(market->source, (int)row - 1, (int)column - 1, amount);
}

static int parse_entries(struct market *market)
{
    int64_t row = 1 + market->skew;
    int64_t column = 1;

    for (char *line; (line = ht_reader_content(market->text, HT_COMMENT_MARKS));) {
        HT_TRY(parse_entry(market, line, row, column));
        if (++row > market->size) {
            column++;
            row = market->symmetric ? column + market->skew : 1;
        }
    }
    return HIERTOPO_SUCCESS;
}

int ht_market_parse(struct ht_source *source)
{
    struct market market = {.text = source->text, .source = source};

    HT_TRY(parse_banner(&market));
    HT_TRY(parse_size(&market));
    source->traffic->rank_count = (int)market.size;
    return parse_entries(&market);
}
