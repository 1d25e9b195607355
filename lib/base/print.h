/* Printing what users wrote so that it stays text, and numbers so that people can read them. */
#ifndef HT_BASE_PRINT_H
#define HT_BASE_PRINT_H

#include <stdio.h>

/* All of these replace bytes that are not UTF-8. */
void ht_print_plain(FILE *file, const char *text); /* for a terminal: no control characters */
void ht_print_plain_prefix(FILE *file, const char *text, size_t size);
void ht_print_json(FILE *file, const char *text); /* a string in quotes; null for NULL */
void ht_print_xml(FILE *file, const char *text);
void ht_print_xml_prefix(FILE *file, const char *text, size_t size);

/* One word of a shell command, in quotes if it needs them. */
void ht_print_shell(FILE *file, const char *text);

/* Ascending ranks as 0-3,8,10-16:2, where :2 is a stride. */
void ht_print_ranks(FILE *file, const int ranks[], int count);

/* Likewise, but "..." stands for whatever follows the first `most` runs. */
#define HT_SHORT_LIST 8
void ht_print_some_ranks(FILE *file, const int ranks[], int count, int most);

struct ht_figure {
    char text[32];
};

/* Three or four digits and a prefix, such as "12.3 M", and then the unit, which may be empty. */
struct ht_figure ht_figure_of(double value, const char *unit);

/* Three digits, in s, ms, us or ns. */
struct ht_figure ht_figure_of_time(double seconds);

/* "" or "s". */
const char *ht_plural(int count);

#endif
