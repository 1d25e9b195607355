#include "plan/totals.h"

#include "base/alloc.h"
#include "map/map.h"
#include "traffic/pairs.h"

/* No sum overflows: the graph has the same total, and was checked. */
struct tally {
    const hiertopo_slots *slots;
    const int *mapping;
    struct ht_level_sums *traffic;
    int *counts; /* room for one for each slot, all zero */
};

static int slot_of(const struct tally *tally, int rank)
{
    return tally->mapping ? tally->mapping[rank] : rank;
}

static int add_pair(void *context, int source, int destination, struct ht_volume volume)
{
    const struct tally *tally = context;
    int level = ht_slots_parting(tally->slots, slot_of(tally, source), slot_of(tally, destination));

    tally->traffic->at_level[level] += volume.bytes;
    return HIERTOPO_SUCCESS;
}

/* The ordered pairs of members that are together at a level. */
static int64_t pairs_within(const struct tally *tally, const struct ht_rank_group *group, int level)
{
    int64_t pairs = 0;

    for (int i = 0; i < group->size; i++)
        pairs +=
            2 *
            (int64_t)tally
                ->counts[ht_slots_path(tally->slots, slot_of(tally, group->members[i]))[level]]++;
    for (int i = 0; i < group->size; i++)
        tally->counts[ht_slots_path(tally->slots, slot_of(tally, group->members[i]))[level]] = 0;
    return pairs;
}

static void add_all_to_alls(const struct tally *tally, const struct ht_rank_group *group)
{
    int64_t pairs = (int64_t)group->size * (group->size - 1);
    int64_t bytes = 0;

    for (size_t c = 0; pairs > 0 && c < group->collective_count; c++)
        if (group->collectives[c].kind >= HT_ALLGATHER)
            bytes += group->collectives[c].bytes;
    for (int level = 0; bytes > 0 && level <= tally->slots->level_count; level++) {
        int64_t together =
            level < tally->slots->level_count ? pairs_within(tally, group, level) : 0;

        tally->traffic->at_level[level] += (pairs - together) * bytes;
        pairs = together;
    }
}

int ht_traffic_file_measure(const struct ht_recording *file, const hiertopo_slots *slots,
                            const int mapping[], struct ht_level_sums *traffic)
{
    struct tally tally = {slots, mapping, traffic, NULL};

    if (!file->is_sampled) {
        ht_level_sums_measure(file->graph, slots, mapping, traffic);
        return HIERTOPO_SUCCESS;
    }
    *traffic = (struct ht_level_sums){0};
    HT_TRY(HT_ALLOC(tally.counts, slots->count));
    for (size_t g = 0; g < file->profile.group_count; g++)
        add_all_to_alls(&tally, &file->profile.groups[g]);
    free(tally.counts);
    return ht_profile_visit_sparse(&file->profile, add_pair, &tally);
}

/* Hosts' links are nearly always the busiest, so the sample's error there stands for that of the
 * prediction. */
int ht_traffic_file_factor(const struct ht_recording *file, const hiertopo_slots *slots,
                           const int mapping[], double *factor)
{
    struct ht_level_sums sampled, exact;

    *factor = 1 / file->scale;
    if (!file->is_sampled)
        return HIERTOPO_SUCCESS;
    ht_level_sums_measure(file->graph, slots, mapping, &sampled);
    HT_TRY(ht_traffic_file_measure(file, slots, mapping, &exact));
    if (ht_level_sums_between_hosts(&sampled, slots) > 0)
        *factor *= (double)ht_level_sums_between_hosts(&exact, slots) /
                   (double)ht_level_sums_between_hosts(&sampled, slots);
    return HIERTOPO_SUCCESS;
}

static int correct(const struct ht_recording *file, const hiertopo_slots *slots,
                   const int mapping[], int64_t *cost, hiertopo_prediction *prediction)
{
    struct ht_level_sums exact;
    double factor;

    HT_TRY(ht_traffic_file_factor(file, slots, mapping, &factor));
    prediction->seconds *= factor;
    prediction->hops *= factor;
    if (!file->is_sampled)
        return HIERTOPO_SUCCESS;
    HT_TRY(ht_traffic_file_measure(file, slots, mapping, &exact));
    return ht_level_sums_cost(&exact, slots, cost);
}

static bool gains(const hiertopo_map_report *report, int objective)
{
    if (objective == HIERTOPO_OBJECTIVE_TIME)
        return report->after.seconds < report->before.seconds;
    if (objective == HIERTOPO_OBJECTIVE_HOPS)
        return report->after.hops < report->before.hops;
    return report->cost_after < report->cost_before &&
           (objective == HIERTOPO_OBJECTIVE_DISTANCE ||
            report->after.seconds <= report->before.seconds);
}

int ht_traffic_file_map(const struct ht_recording *file, const hiertopo_slots *slots,
                        const hiertopo_map_options *options, int mapping[],
                        hiertopo_map_report *report)
{
    HT_TRY(hiertopo_map(file->graph, slots, options, mapping, report));
    HT_TRY(correct(file, slots, NULL, &report->cost_before, &report->before));
    HT_TRY(correct(file, slots, mapping, &report->cost_after, &report->after));
    if (file->is_sampled && report->kept == HIERTOPO_KEPT_NOT &&
        !gains(report, options->objective)) {
        ht_old_order(slots->count, mapping);
        report->cost_after = report->cost_before;
        report->after = report->before;
        report->kept = HIERTOPO_KEPT_NO_GAIN;
    }
    return HIERTOPO_SUCCESS;
}
