#include "traffic/sheet.h"

#include "base/alloc.h"
#include "base/words.h"
#include "traffic/fields.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* A line of nothing but these is an empty row. */
#define FILLER HT_BLANKS ",;\""

static bool is_label(const char *row)
{
    return !strchr(HT_DIGITS "+-.", *row);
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
void ht_sheet_open(struct ht_source *source, struct ht_sheet *sheet)
{
    const char *last = "";

    *sheet = (struct ht_sheet){.text = source->text, .source = source};
    for (const char *line = ht_peek_content(sheet->text->rest, FILLER); line;
         line = ht_peek_next(line, FILLER)) {
        if (isdigit((unsigned char)line[strcspn(line, HT_DIGITS "\r\n" HT_COMMENT_MARKS)]))
            last = line;
        sheet->rows_left++;
    }

    size_t length = strcspn(last, "\r\n" HT_COMMENT_MARKS);
    sheet->last_has_label = is_label(last);
    sheet->separator = ' ';
    if (memchr(last, ',', length))
        sheet->separator = ',';
    if (needs_tabs(last, length))
        sheet->separator = '\t';
    if (memchr(last, ';', length))
        sheet->separator = ';';
    sheet->decimal_commas =
        sheet->separator == ';' || (sheet->separator == '\t' && memchr(last, ',', length));
}

void ht_sheet_close(struct ht_sheet *sheet)
{
    free(sheet->cells);
}

char *ht_cut_cell(char **cursor, char separator)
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

int ht_sheet_read_row(struct ht_sheet *sheet)
{
    char *line;

    do
        line = ht_reader_content(sheet->text, HT_COMMENT_MARKS);
    while (!line[strspn(line, FILLER)]);

    for (sheet->count = 0; sheet->count == 0 || *line; sheet->count++) {
        if (sheet->count > HT_MAX_RANKS)
            return ht_reader_fail(sheet->text, "a row has more than %d cells", HT_MAX_RANKS);
        HT_TRY(HT_RESERVE(sheet->cells, sheet->capacity, sheet->count + 1));
        sheet->cells[sheet->count] = ht_cut_cell(&line, sheet->separator);
    }
    while (sheet->count > 1 && !*sheet->cells[sheet->count - 1])
        sheet->count--;
    return HIERTOPO_SUCCESS;
}

bool ht_looks_numeric(const char *cell)
{
    return strpbrk(cell, HT_DIGITS) && !cell[strspn(cell, HT_DIGITS "+-.,eE")] &&
           !strchr("eE", *cell);
}

/* Where decimals may start at a comma, a point may group thousands. */
static int settle_decimal_mark(const struct ht_sheet *sheet, char *cell)
{
    char *mark = sheet->decimal_commas ? strpbrk(cell, ".,") : NULL;

    if (!mark || !ht_looks_numeric(cell))
        return HIERTOPO_SUCCESS;
    if (strpbrk(mark + 1, ".,") ||
        (*cell != '0' && mark - cell <= 3 && strspn(mark + 1, HT_DIGITS) == 3 && !mark[4]))
        return ht_reader_fail(sheet->text,
                              "'%.40s' may have a thousands separator; save the numbers without, "
                              "and decimals with other than three digits",
                              cell);
    *mark = '.';
    return HIERTOPO_SUCCESS;
}

int ht_sheet_amount(const struct ht_sheet *sheet, int64_t column, struct ht_amount *amount)
{
    if (!*sheet->cells[column])
        return ht_reader_fail(sheet->text, "cell %" PRId64 " is empty; write 0 for no traffic",
                              column + 1);
    HT_TRY(settle_decimal_mark(sheet, sheet->cells[column]));
    return ht_amount_parse(sheet->source, sheet->cells[column], amount);
}
