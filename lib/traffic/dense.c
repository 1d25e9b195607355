/* Dense matrices, maybe with titles, a header row and a column of labels. */
#include "base/alloc.h"
#include "base/words.h"
#include "traffic/sheet.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* Whether the cells from `first` on count the ranks, from 0 or from 1. */
static bool counts_ranks(const struct ht_sheet *dense, int64_t first)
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
static bool is_heading(const struct ht_sheet *dense)
{
    bool has_corner = !ht_looks_numeric(dense->cells[0]);
    int64_t words = 0;

    for (int64_t i = 1; has_corner && i < dense->count; i++)
        words += *dense->cells[i] && !ht_looks_numeric(dense->cells[i]);
    if (has_corner && dense->count == 1)
        return true;
    if (words > 0)
        return 2 * words >= dense->count || dense->count < dense->rows_left;
    return dense->count - has_corner == dense->rows_left - 1 && counts_ranks(dense, has_corner);
}

/* Columns are taken in the order of the rows, so names such as r2,r0,r1 would be misread. */
static int check_column_names(const struct ht_sheet *dense)
{
    for (int64_t i = 1; i < dense->count && dense->count >= dense->rows_left - 1; i++) {
        const char *left = dense->cells[i - 1];
        const char *right = dense->cells[i];
        size_t stem = strcspn(left, HT_DIGITS);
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
static int pass_headings(struct ht_sheet *dense, bool *found)
{
    for (*found = false; dense->rows_left > 0; dense->rows_left--, *found = true) {
        HT_TRY(ht_sheet_read_row(dense));
        if (!is_heading(dense))
            return HIERTOPO_SUCCESS;
        HT_TRY(check_column_names(dense));
    }
    return ht_reader_fail(dense->text, "no line is a row of numbers");
}

static int parse_cells(struct ht_sheet *dense, int row, bool labelled)
{
    for (int column = 0; column < dense->count - labelled; column++) {
        struct ht_amount amount;

        if (strcmp(dense->cells[column + labelled], "0") == 0)
            continue;
        HT_TRY(ht_sheet_amount(dense, column + labelled, &amount));
        HT_TRY(ht_amount_add(dense->source, row, column, amount));
    }
    return HIERTOPO_SUCCESS;
}

/* Labels that are numbers must count the rows, or a matrix that lost a row would pass for one with
 * labels. */
static int check_shape(const struct ht_sheet *dense, int row, bool labelled, int64_t first_label)
{
    int64_t label;

    if (dense->count - labelled != dense->rows_left)
        return ht_reader_fail(dense->text,
                              "the matrix is not square: it has %" PRId64
                              " rows, and this one has %" PRId64 " numbers%s",
                              dense->rows_left, dense->count - labelled,
                              !labelled && dense->count > 1 && dense->count <= 4
                                  ? "; a list of pairs needs a header such as src,dst,bytes"
                                  : "");
    if (labelled && first_label >= 0 &&
        !ht_parse_integer(dense->cells[0], first_label + row, first_label + row, &label))
        return ht_reader_fail(dense->text,
                              "the matrix is not square: it has %" PRId64 " rows of %" PRId64
                              " numbers, and the first column does not count them",
                              dense->rows_left, dense->count);
    return HIERTOPO_SUCCESS;
}

static int parse_rows(struct ht_sheet *dense, bool has_heading)
{
    int64_t first_label = -1;
    bool is_wider = dense->count == dense->rows_left + 1;
    bool labelled =
        ht_looks_numeric(dense->cells[0])
            ? is_wider && has_heading && ht_parse_integer(dense->cells[0], 0, 1, &first_label)
            : is_wider || dense->last_has_label;

    for (int row = 0; row < dense->rows_left; row++) {
        if (row > 0)
            HT_TRY(ht_sheet_read_row(dense));
        HT_TRY(check_shape(dense, row, labelled, first_label));
        HT_TRY(parse_cells(dense, row, labelled));
    }
    return HIERTOPO_SUCCESS;
}

int ht_dense_parse(struct ht_source *source)
{
    HT_AUTO(ht_sheet_close) struct ht_sheet dense = {0};
    bool has_heading;

    ht_sheet_open(source, &dense);
    HT_TRY(pass_headings(&dense, &has_heading));
    source->traffic->rank_count = (int)dense.rows_left;
    return parse_rows(&dense, has_heading);
}
