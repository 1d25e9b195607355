/* A report for a terminal of 80 columns. */
#ifndef HT_PLAN_REPORT_TEXT_H
#define HT_PLAN_REPORT_TEXT_H

#include "plan/report/report.h"

int ht_report_write_text(const struct ht_report *report, FILE *file);

#endif
