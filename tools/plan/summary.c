#include "plan/summary.h"

#include "base/output.h"
#include "map/map.h"
#include "outline/devices.h"
#include "plan/launch.h"
#include "plan/prediction.h"
#include "plan/totals.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define LABEL_WIDTH 18

/* Exact, unless the file had fractions. */
static struct ht_figure in_full(const struct ht_launch_plan *plan, int64_t weight)
{
    struct ht_figure figure;

    if (plan->recording.scale == 1)
        snprintf(figure.text, sizeof figure.text, "%" PRId64, weight);
    else
        snprintf(figure.text, sizeof figure.text, "%.10g", (double)weight / plan->recording.scale);
    return figure;
}

static size_t pair_count(const hiertopo_graph *graph)
{
    return graph->first[graph->vertex_count] / 2;
}

static void print_change(int64_t before, int64_t after, FILE *file)
{
    if (before == after)
        fprintf(file, "%9s\n", "same");
    else if (before == 0)
        fprintf(file, "%9s\n", "new");
    else
        fprintf(file, "%+8.1f%%\n", 100 * (double)(after - before) / (double)before);
}

/* A negative cost is left out. */
static void print_row(const struct ht_launch_plan *plan, const char *label, int64_t cost,
                      int64_t before, int64_t after, FILE *file)
{
    fprintf(file, "  %-*s", LABEL_WIDTH, label);
    if (cost >= 0)
        fprintf(file, "%6" PRId64, cost);
    else
        fprintf(file, "%6s", "");
    fprintf(file, " %10s %10s ", ht_traffic_figure(&plan->recording, (double)before).text,
            ht_traffic_figure(&plan->recording, (double)after).text);
    print_change(before, after, file);
}

static void print_table(const struct ht_launch_plan *plan, FILE *file)
{
    const hiertopo_slots *slots = plan->slots;
    const int64_t *before = plan->before.at_level;
    const int64_t *after = plan->after.at_level;
    int last = slots->level_count;

    fprintf(file, "  %-*s%6s %10s %10s %9s\n", LABEL_WIDTH, "traffic crossing", "cost", "before",
            "after", "change");
    for (int level = 0; level < last; level++) {
        char number[32];

        snprintf(number, sizeof number, "level %d", level);
        print_row(plan, slots->names[level] ? slots->names[level] : number, slots->costs[level],
                  before[level], after[level], file);
    }
    if (before[last] || after[last])
        print_row(plan, "no level", 0, before[last], after[last], file);
    if (slots->host_levels > 1)
        print_row(plan, "all between hosts", -1, ht_level_sums_between_hosts(&plan->before, slots),
                  ht_level_sums_between_hosts(&plan->after, slots), file);
}

/* Whether this machine's own node has stood in for any. */
static bool assumes_node(const hiertopo_machine *machine)
{
    for (int i = 0; i < machine->node_count; i++)
        if (!machine->nodes[i].description)
            return true;
    return false;
}

void ht_summary_print(const struct ht_launch_plan *plan, FILE *file)
{
    const hiertopo_map_report *report = &plan->report;
    const hiertopo_machine *machine = plan->machine;
    const char *caveat = ht_launch_caveat(plan);

    fprintf(file, "%d rank%s", plan->slots->count, ht_plural(plan->slots->count));
    if (plan->machine)
        fprintf(file, " on %d host%s", machine->hosts.count, ht_plural(machine->hosts.count));
    fprintf(file, ", mapped by %s in %.2f s\n\n", report->mapper, report->seconds);
    print_table(plan, file);

    fprintf(file, "\nJ (traffic x cost): %s before, %s after",
            in_full(plan, report->cost_before).text, in_full(plan, report->cost_after).text);
    if (report->kept == HIERTOPO_KEPT_NOT)
        fprintf(file, ", %.1f%% %s\n",
                fabs(100 - 100 * (double)report->cost_after / (double)report->cost_before),
                report->cost_after <= report->cost_before ? "less" : "more");
    else
        fprintf(file, "\nThe order is kept: %s.\n", ht_kept_text(report->kept));
    ht_prediction_print(plan, file);

    if (plan->recording.is_sampled)
        fputs("Large all-to-alls were sampled for the mapper; J and the table are exact.\n", file);
    if (machine && assumes_node(machine))
        fputs("The hosts are taken to be like this machine; --node describes others.\n", file);
    if (plan->format != HT_FORMAT_MAPPING) {
        fputs("Launch with: ", file);
        ht_launch_print_command(plan, file);
        fputc('\n', file);
    }
    if (caveat)
        fprintf(file, "%s\n", caveat);
}

static void print_json_pair(const struct ht_launch_plan *plan, int64_t before, int64_t after,
                            FILE *file)
{
    fprintf(file, "\"before\": %s, \"after\": %s}", in_full(plan, before).text,
            in_full(plan, after).text);
}

static void print_json_traffic(const struct ht_launch_plan *plan, FILE *file)
{
    const hiertopo_slots *slots = plan->slots;

    fputs("  \"cost\": {", file);
    print_json_pair(plan, plan->report.cost_before, plan->report.cost_after, file);
    fputs(plan->machine ? ",\n  \"between_hosts\": {" : ",\n  \"between_hosts\": null", file);
    if (plan->machine)
        print_json_pair(plan, ht_level_sums_between_hosts(&plan->before, slots),
                        ht_level_sums_between_hosts(&plan->after, slots), file);

    fputs(",\n  \"levels\": [", file);
    for (int level = 0; level < slots->level_count; level++) {
        fprintf(file, "%s\n    {\"name\": ", level ? "," : "");
        ht_print_json(file, slots->names[level]);
        fprintf(file, ", \"cost\": %" PRId64 ", ", slots->costs[level]);
        print_json_pair(plan, plan->before.at_level[level], plan->after.at_level[level], file);
    }
    fputs("\n  ],\n", file);
}

static void print_json_text(const char *key, const char *text, FILE *file)
{
    fprintf(file, "  \"%s\": ", key);
    ht_print_json(file, text);
    fputs(",\n", file);
}

static void print_json_places(const struct ht_launch_plan *plan, FILE *file)
{
    fputs(plan->machine ? "  \"places\": [" : "  \"places\": null,\n", file);
    if (!plan->machine)
        return;
    for (int rank = 0; rank < plan->slots->count; rank++) {
        fputs(rank ? ",\n    {" : "\n    {", file);
        ht_print_json_place(plan->machine, plan->mapping[rank], file);
        fputc('}', file);
    }
    fputs("\n  ],\n", file);
}

int ht_summary_print_json(const struct ht_launch_plan *plan, FILE *file)
{
    int kept = plan->report.kept;
    struct ht_memory_file command;

    HT_TRY(ht_memory_file_open(&command));
    ht_launch_print_command(plan, command.file);

    int status = ht_memory_file_close(&command, HIERTOPO_SUCCESS);
    if (status == HIERTOPO_SUCCESS) {
        fprintf(file, "{\n  \"ranks\": %d,\n  \"pairs\": %zu,\n  \"seconds\": %.6f,\n",
                plan->slots->count, pair_count(plan->recording.graph), plan->report.seconds);
        print_json_text("graph", plan->source, file);
        print_json_text("unit", plan->recording.in_bytes ? "bytes" : NULL, file);
        print_json_text("mapper", plan->report.mapper, file);
        print_json_text("kept", kept == HIERTOPO_KEPT_NOT ? NULL : ht_kept_text(kept), file);
        print_json_traffic(plan, file);
        ht_prediction_print_json(plan, file);
        print_json_text("launch", command.size ? command.text : NULL, file);
        print_json_text("caveat", ht_launch_caveat(plan), file);
        print_json_places(plan, file);
        fputs("  \"mapping\": ", file);
        ht_print_json_ints(file, plan->mapping, plan->slots->count);
        fputs("\n}\n", file);
    }
    free(command.text);
    return status;
}
