/* The pictures of a report, each an SVG element whose size does not grow with the ranks. */
#ifndef HT_PLAN_REPORT_CHARTS_H
#define HT_PLAN_REPORT_CHARTS_H

#include "plan/report/report.h"

/* These two are for a run with times. */
void ht_chart_phases(const struct ht_reported_run *run, FILE *file);
void ht_chart_ranks(const struct ht_reported_run *run, FILE *file);

/* Of at least one message. */
void ht_chart_sizes(const struct ht_sizes *sizes, FILE *file);

/* For traffic without a machine. */
int ht_chart_matrix(const hiertopo_graph *graph, FILE *file);

#endif
