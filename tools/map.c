/* hiertopo map: plans a placement from recorded traffic. Never starts MPI. */
#include "base/alloc.h"
#include "command.h"
#include "formats/recording.h"
#include "formats/slots_file.h"
#include "output.h"

#include <inttypes.h>

static int run(const struct ht_arguments *arguments)
{
    const hiertopo_map_options options = ht_options_for_map(&arguments->options);
    hiertopo_map_report report = {.size = sizeof report};
    struct ht_recording recording;
    struct ht_output output = {0};
    hiertopo_slots *slots = NULL;
    int *mapping = NULL;

    if (!ht_flag_text(arguments, "slots"))
        return ht_usage_error("map needs --slots");

    int status = ht_recording_read(arguments->operands[0], HT_INPUT_AUTO, &recording);
    if (status == HIERTOPO_SUCCESS)
        status = ht_slots_read(ht_flag_text(arguments, "slots"), &slots);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(mapping, hiertopo_slots_count(slots));
    if (status == HIERTOPO_SUCCESS)
        status = hiertopo_map(recording.graph, slots, &options, mapping, &report);
    if (status == HIERTOPO_SUCCESS)
        status = ht_output_open(ht_flag_text(arguments, "output"), &output);
    if (status == HIERTOPO_SUCCESS) {
        for (int v = 0; v < hiertopo_slots_count(slots); v++)
            fprintf(output.file, "%d\n", mapping[v]);
        fprintf(stderr, "%s, %.3f s: J %" PRId64 " -> %" PRId64 "\n", report.mapper, report.seconds,
                report.cost_before, report.cost_after);
        status = ht_outputs_commit(&output, 1);
    }
    ht_outputs_close(&output, 1);
    free(mapping);
    hiertopo_slots_free(slots);
    hiertopo_graph_free(recording.graph);
    return status;
}

const struct ht_command ht_map_command = {
    .name = "map",
    .operands = "GRAPH",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Plan where each rank should run, from the traffic between the ranks.",
    .examples = "  hiertopo map app.graph --slots cluster.slots -o app.mapping\n",
    .flags =
        {
            {"slots", "FILE", "the machine as a tree of slots", 0},
            {"output", "FILE", "write there, not to standard output", 'o'},
            {.name = "mapper"},
            {.name = "effort"},
            {.name = "threads"},
            {.name = "seed"},
        },
    .run = run,
};
