/* Rows of cells as scripts and spreadsheets write them: with commas, semicolons, tabs or blanks. */
#ifndef HT_TRAFFIC_SHEET_H
#define HT_TRAFFIC_SHEET_H

#include "traffic/parsers.h"

struct ht_sheet {
    struct ht_reader *text;
    struct ht_source *source;
    char separator; /* ' ' for any run of blanks */
    bool decimal_commas;
    bool last_has_label;
    char **cells; /* of the current row */
    size_t capacity;
    int64_t count;
    int64_t rows_left; /* at first all; the caller counts them down */
};

/* Counts the rows that are not read yet, and finds their separator. */
void ht_sheet_open(struct ht_source *source, struct ht_sheet *sheet);
void ht_sheet_close(struct ht_sheet *sheet);

/* There must be a row left. Empty cells at its end are dropped. */
int ht_sheet_read_row(struct ht_sheet *sheet);
int ht_sheet_amount(const struct ht_sheet *sheet, int64_t column, struct ht_amount *amount);

/* Cuts the next cell out of a line, in place, without its blanks and quotes. */
char *ht_cut_cell(char **cursor, char separator);
bool ht_looks_numeric(const char *cell);

#endif
