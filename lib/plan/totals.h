/* The true totals of a file's traffic under a mapping, also where its graph is a sample. */
#ifndef HT_PLAN_TOTALS_H
#define HT_PLAN_TOTALS_H

#include "base/print.h"
#include "map/cost.h"
#include "traffic/recording.h"

/* A sum of weights in the terms of the file. */
static inline struct ht_figure ht_traffic_figure(const struct ht_recording *file, double weight)
{
    return ht_figure_of(weight / file->scale, file->in_bytes ? "B" : "");
}

/* As ht_level_sums_measure(). */
int ht_traffic_file_measure(const struct ht_recording *file, const hiertopo_slots *slots,
                            const int mapping[], struct ht_level_sums *traffic);

/* By what to multiply the graph's times and hops under a mapping, to get those of the file. */
int ht_traffic_file_factor(const struct ht_recording *file, const hiertopo_slots *slots,
                           const int mapping[], double *factor);

/* As hiertopo_map(), with a report of full size. A mapper gains more on a sample than on what it
 * stands for, so the report is worked out again, and a gain that was only the sample's is dropped.
 */
int ht_traffic_file_map(const struct ht_recording *file, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, int mapping[],
                        hiertopo_map_report *report);

#endif
