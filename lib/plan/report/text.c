#include "plan/report/text.h"

#include "plan/report/page.h"

#include <ctype.h>
#include <string.h>

#define WIDTH 80
#define INDENT 4
#define LONGEST_UNIT 3

/* A short unit stays with its number. */
static size_t length_of_word(const char *word)
{
    const size_t length = strcspn(word, " ");
    const size_t next = word[length] ? strcspn(word + length + 1, " ") : 0;

    return isdigit((unsigned char)*word) && next > 0 && next <= LONGEST_UNIT ? length + 1 + next
                                                                             : length;
}

/* Breaks lines at spaces. `column` is where the first one stands, and the others get `indent`. */
static void wrap(FILE *file, const char *text, size_t size, size_t column, int indent)
{
    for (const char *word = text; word < text + size; word += strspn(word, " ")) {
        const size_t length = length_of_word(word);

        if (word > text && column + 1 + length > WIDTH) {
            fprintf(file, "\n%*s", indent, "");
            column = (size_t)indent;
        } else if (word > text) {
            fputc(' ', file);
            column++;
        }
        ht_print_plain_prefix(file, word, length);
        column += length;
        word += length;
    }
    fputc('\n', file);
}

static void write_paragraph(FILE *file, const char *text)
{
    wrap(file, text, strlen(text), 0, 0);
}

static void write_top(FILE *file, const char *title, const char *verdict)
{
    write_paragraph(file, title);
    write_paragraph(file, verdict);
}

/* What follows says what it is, and lines are dear. */
static void write_heading(FILE *file, const char *text)
{
    (void)text;
    fputc('\n', file);
}

static int widest_in(const struct ht_page_table *table, int column)
{
    size_t width = 0;

    for (int row = 0; row < table->rows; row++)
        if (strlen(table->cells[row][column]) > width)
            width = strlen(table->cells[row][column]);
    return (int)width;
}

static void write_table(FILE *file, const struct ht_page_table *table)
{
    fputc('\n', file);
    for (int row = 0; row < table->rows; row++) {
        int gap = widest_in(table, 0) - (int)strlen(table->cells[row][0]);

        ht_print_plain(file, table->cells[row][0]);
        for (int column = 1; column < table->columns; column++) {
            const char *cell = table->cells[row][column];

            gap += 2 + widest_in(table, column);
            if (*cell) {
                fprintf(file, "%*s", gap, cell);
                gap = 0;
            }
        }
        fputc('\n', file);
    }
}

/* A command has its own line, so that it can be copied. */
static void write_finding(FILE *file, const char *label, const struct ht_finding *finding)
{
    const size_t size = finding->command_at ? finding->command_at : strlen(finding->text);

    fprintf(file, "* %s: ", label);
    wrap(file, finding->text, size, strlen("* : ") + strlen(label), INDENT / 2);
    if (finding->command_at) {
        fprintf(file, "%*s", INDENT, "");
        ht_print_plain(file, finding->text + size);
        fputc('\n', file);
    }
}

int ht_report_write_text(const struct ht_report *report, FILE *file)
{
    static const struct ht_page_style style = {
        4, write_top, write_heading, write_paragraph, write_table, write_finding};

    return ht_page_write(report, &style, file);
}
