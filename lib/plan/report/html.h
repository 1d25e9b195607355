/* A report as one HTML page with its pictures, which needs no script and no other file. */
#ifndef HT_PLAN_REPORT_HTML_H
#define HT_PLAN_REPORT_HTML_H

#include "plan/report/report.h"

/* Its first lines, by which it is told from other files. */
#define HT_REPORT_START                                                                            \
    "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"hiertopo\">\n"

int ht_report_write_html(const struct ht_report *report, FILE *file);

#endif
