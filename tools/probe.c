/* hiertopo probe: measures the job's network, and writes it as a network file. */
#include "cli/command.h"
#include "live/live.h"

#define DEFAULT_TIME_LIMIT 30
#define MAX_TIME_LIMIT 86400

static int run(const struct ht_arguments *arguments)
{
    const char *path = ht_flag_text(arguments, "output");
    int time_limit;

    HT_TRY(ht_flag_count(arguments, "time_limit", MAX_TIME_LIMIT, &time_limit));
    if (!path)
        return ht_usage_error("probe needs -o FILE, the network file to write");
    return ht_live_probe(arguments, path, time_limit ? time_limit : DEFAULT_TIME_LIMIT);
}

const struct ht_command ht_probe_command = {
    .name = "probe",
    .operands = "-o FILE",
    .summary = "Measure the job's switches, rates and latencies, and write a network file.\n"
               "Start it as you would your program, on the same hosts.",
    .examples = "  mpiexec -bind-to core hiertopo probe -o network.conf\n",
    .flags =
        {
            {"output", HT_TYPE_PATH, "FILE", "the network file to write; - for standard output",
             'o'},
            {"time_limit", HT_TYPE_INTEGER, "SECONDS",
             "the longest time to measure for; default: 30", 0},
            {.name = "verbose"},
        },
    .run = run,
};
