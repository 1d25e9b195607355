/* A report as JSON. docs/report.md lists the keys. */
#ifndef HT_PLAN_REPORT_JSON_H
#define HT_PLAN_REPORT_JSON_H

#include "plan/report/report.h"

int ht_report_write_json(const struct ht_report *report, FILE *file);

#endif
