/* Dense matrices as scripts and spreadsheets write them: with commas, semicolons, tabs or blanks,
 * and maybe with titles, a header row and a column of labels. Only what is not 0 is kept. */
#include "base/alloc.h"
#include "base/words.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* A line of nothing but these is an empty row. */
#define FILLER HT_BLANKS ",;\""
#define DIGITS "0123456789"

struct dense {
    struct ht_reader *text;
    struct ht_source *source;
    char separator; /* ' ' for any run of blanks */
    bool decimal_commas;
    bool last_has_label;
    char **cells; /* of the current row */
    size_t capacity;
    int64_t count;
    int64_t rows_left; /* with the current one */
};

static bool is_label(const char *row)
{
    return !strchr(DIGITS "+-.", *row);
}

/* A spreadsheet's tabs separate cells that hold spaces, as the label "rank 7", or decimal commas.
 */
static bool needs_tabs(const char *row, size_t length)
{
    const char *tab = memchr(row, '\t', length);
    const char *comma = memchr(row, ',', length);

    if (!tab || tab + strspn(tab, HT_BLANKS) >= row + length)
        return false;
    if (comma)
        return !memmem(row, length, ",\t", 2) && !memmem(row, length, "\t,", 2);
    return is_label(row) && memchr(row, ' ', (size_t)(tab - row));
}

/* Titles may lack the separator, but the last row with a digit cannot. */
static void find_separator(struct dense *dense)
{
    const char *last = "";

    for (const char *line = ht_peek_content(dense->text->rest, FILLER); line;
         line = ht_peek_next(line, FILLER)) {
        if (isdigit((unsigned char)line[strcspn(line, DIGITS "\r\n" HT_COMMENT_MARKS)]))
            last = line;
        dense->rows_left++;
    }

    size_t length = strcspn(last, "\r\n" HT_COMMENT_MARKS);
    dense->last_has_label = is_label(last);
    dense->separator = ' ';
    if (memchr(last, ',', length))
        dense->separator = ',';
    if (needs_tabs(last, length))
        dense->separator = '\t';
    if (memchr(last, ';', length))
        dense->separator = ';';
    dense->decimal_commas =
        dense->separator == ';' || (dense->separator == '\t' && memchr(last, ',', length));
}

static char *cut_cell(char **cursor, char separator)
{
    const char separators[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
    char *cell = *cursor + strspn(*cursor, HT_BLANKS);
    char *closing = *cell == '"' ? strchr(cell + 1, '"') : NULL;
    char *end = closing ? closing : cell;

    end += strcspn(end, separators);
    *cursor = end + (*end != '\0');
    *end = '\0';
    cell = ht_trim(cell);
    if (!closing || closing[1])
        return cell;
    *closing = '\0';
    return ht_trim(cell + 1);
}

/* There must be a row left. Empty cells at its end are dropped. */
static int read_row(struct dense *dense)
{
    char *line;

    do
        line = ht_reader_content(dense->text, HT_COMMENT_MARKS);
    while (!line[strspn(line, FILLER)]);

    for (dense->count = 0; dense->count == 0 || *line; dense->count++) {
        if (dense->count > HT_MAX_RANKS)
            return ht_reader_fail(dense->text, "a row has more than %d cells", HT_MAX_RANKS);
        HT_TRY(HT_RESERVE(dense->cells, dense->capacity, dense->count + 1));
        dense->cells[dense->count] = cut_cell(&line, dense->separator);
    }
    while (dense->count > 1 && !*dense->cells[dense->count - 1])
        dense->count--;
    return HIERTOPO_SUCCESS;
}

static bool looks_numeric(const char *cell)
{
    return strpbrk(cell, DIGITS) && !cell[strspn(cell, DIGITS "+-.,eE")] && !strchr("eE", *cell);
}

/* Whether the cells from `first` on count the ranks, from 0 or from 1. */
static bool counts_ranks(const struct dense *dense, int64_t first)
{
    int64_t start;
    int64_t number;

    if (!ht_parse_integer(dense->cells[first], 0, 1, &start))
        return false;
    for (int64_t i = first; i < dense->count; i++)
        if (!ht_parse_integer(dense->cells[i], start + i - first, start + i - first, &number))
            return false;
    return true;
}

/* A full row that is half numbers or more is of the matrix, and its other cells are faults. */
static bool is_heading(const struct dense *dense)
{
    bool has_corner = !looks_numeric(dense->cells[0]);
    int64_t words = 0;

    for (int64_t i = 1; has_corner && i < dense->count; i++)
        words += *dense->cells[i] && !looks_numeric(dense->cells[i]);
    if (has_corner && dense->count == 1)
        return true;
    if (words > 0)
        return 2 * words >= dense->count || dense->count < dense->rows_left;
    return dense->count - has_corner == dense->rows_left - 1 && counts_ranks(dense, has_corner);
}

/* Columns are taken in the order of the rows, so names such as r2,r0,r1 would be misread. */
static int check_column_names(const struct dense *dense)
{
    for (int64_t i = 1; i < dense->count && dense->count >= dense->rows_left - 1; i++) {
        const char *left = dense->cells[i - 1];
        const char *right = dense->cells[i];
        size_t stem = strcspn(left, DIGITS);
        int64_t a;
        int64_t b;

        if (strncmp(left, right, stem) == 0 && ht_parse_integer(left + stem, 0, INT_MAX, &a) &&
            ht_parse_integer(right + stem, 0, INT_MAX, &b) && a > b)
            return ht_reader_fail(dense->text,
                                  "'%.40s' comes before '%.40s': put rows and columns in the "
                                  "order of the ranks",
                                  left, right);
    }
    return HIERTOPO_SUCCESS;
}

/* Stops with the matrix's first row read. */
static int pass_headings(struct dense *dense, bool *found)
{
    for (*found = false; dense->rows_left > 0; dense->rows_left--, *found = true) {
        HT_TRY(read_row(dense));
        if (!is_heading(dense))
            return HIERTOPO_SUCCESS;
        HT_TRY(check_column_names(dense));
    }
    return ht_reader_fail(dense->text, "no line is a row of numbers");
}

/* Where decimals may start at a comma, a point may group thousands. */
static int settle_decimal_mark(const struct dense *dense, char *cell)
{
    char *mark = dense->decimal_commas ? strpbrk(cell, ".,") : NULL;

    if (!mark || !looks_numeric(cell))
        return HIERTOPO_SUCCESS;
    if (strpbrk(mark + 1, ".,") ||
        (*cell != '0' && mark - cell <= 3 && strspn(mark + 1, DIGITS) == 3 && !mark[4]))
        return ht_reader_fail(dense->text,
                              "'%.40s' may have a thousands separator; save the numbers without, "
                              "and decimals with other than three digits",
                              cell);
    *mark = '.';
    return HIERTOPO_SUCCESS;
}

static int parse_cells(struct dense *dense, int row, bool labelled)
{
    for (int column = 0; column < dense->count - labelled; column++) {
        char *cell = dense->cells[column + labelled];
        struct ht_amount amount;

        if (strcmp(cell, "0") == 0)
            continue;
        if (!*cell)
            return ht_reader_fail(dense->text, "cell %d is empty; write 0 for no traffic",
                                  column + labelled + 1);
        HT_TRY(settle_decimal_mark(dense, cell));
        HT_TRY(ht_amount_parse(dense->source, cell, &amount));
        HT_TRY(ht_amount_add(dense->source, row, column, amount));
    }
    return HIERTOPO_SUCCESS;
}

/* Labels that are numbers must count the rows, or a matrix that lost a row would pass for one with
 * labels. */
static int check_shape(const struct dense *dense, int row, bool labelled, int64_t first_label)
{
    int64_t label;

    if (dense->count - labelled != dense->rows_left)
        return ht_reader_fail(dense->text,
                              "the matrix is not square: it has %" PRId64
                              " rows, and this one has %" PRId64 " numbers",
                              dense->rows_left, dense->count - labelled);
    if (labelled && first_label >= 0 &&
        !ht_parse_integer(dense->cells[0], first_label + row, first_label + row, &label))
        return ht_reader_fail(dense->text,
                              "the matrix is not square: it has %" PRId64 " rows of %" PRId64
                              " numbers, and the first column does not count them",
                              dense->rows_left, dense->count);
    return HIERTOPO_SUCCESS;
}

static int parse_rows(struct dense *dense, bool has_heading)
{
    int64_t first_label = -1;
    bool is_wider = dense->count == dense->rows_left + 1;
    bool labelled =
        looks_numeric(dense->cells[0])
            ? is_wider && has_heading && ht_parse_integer(dense->cells[0], 0, 1, &first_label)
            : is_wider || dense->last_has_label;

    for (int row = 0; row < dense->rows_left; row++) {
        if (row > 0)
            HT_TRY(read_row(dense));
        HT_TRY(check_shape(dense, row, labelled, first_label));
        HT_TRY(parse_cells(dense, row, labelled));
    }
    return HIERTOPO_SUCCESS;
}

static int parse(struct dense *dense)
{
    bool has_heading;

    find_separator(dense);
    HT_TRY(pass_headings(dense, &has_heading));
    dense->source->traffic->rank_count = (int)dense->rows_left;
    return parse_rows(dense, has_heading);
}

int ht_dense_parse(struct ht_source *source)
{
    struct dense dense = {.text = source->text, .source = source};
    int status = parse(&dense);

    free(dense.cells);
    return status;
}
