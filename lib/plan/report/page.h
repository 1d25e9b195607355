/* A report's page: what stands on it, in which order. A style writes it for a terminal or a
 * browser.
 */
#ifndef HT_PLAN_REPORT_PAGE_H
#define HT_PLAN_REPORT_PAGE_H

#include "plan/report/report.h"

#define HT_MOST_ROWS 24
#define HT_MOST_COLUMNS 6

/* Row 0 is the header. The first column holds names, and the others figures. */
struct ht_page_table {
    int rows, columns;
    char cells[HT_MOST_ROWS][HT_MOST_COLUMNS][HT_NAME_SIZE];
};

/* All texts are as users wrote them, for the style to escape. */
struct ht_page_style {
    int most_calls; /* rows of the main table, at most half of HT_MOST_ROWS */
    void (*top)(FILE *file, const char *title, const char *verdict);
    void (*heading)(FILE *file, const char *text);
    void (*paragraph)(FILE *file, const char *text);
    void (*table)(FILE *file, const struct ht_page_table *table);
    void (*finding)(FILE *file, const char *label, const struct ht_finding *finding);
};

extern const char *const ht_time_part_names[HT_TIME_PARTS];

int ht_page_write(const struct ht_report *report, const struct ht_page_style *style, FILE *file);

#endif
