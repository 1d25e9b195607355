/* hiertopo probe: measures the job's network, and writes it as a network file. */
#include "base/output.h"
#include "cli/machine.h"
#include "cli/overwrite.h"
#include "network/hostlist.h"
#include "probe/findings.h"
#include "probe/measure.h"

#define DEFAULT_TIME_LIMIT 30
#define MAX_TIME_LIMIT 86400
#define LEAST_PATIENCE 30

struct result {
    struct ht_probe probe;
    struct ht_network network;
    struct ht_names hosts;
    struct ht_output output;
};

static int write_result(const hiertopo_machine *machine, const char *path, struct result *result)
{
    const struct ht_network *network = &result->network;
    bool has_twins = false;

    for (int host = 0; host < machine->hosts.count; host++) {
        const char *name = ht_host_name(machine, host);

        has_twins |= ht_names_find(&result->hosts, 0, name) >= 0;
        HT_TRY(ht_names_add_distinct(&result->hosts, name, HT_MAX_HOSTLIST_NAME));
    }
    HT_TRY(ht_probe_network(&result->probe, &result->network));
    HT_TRY(ht_output_open(path, &result->output));
    HT_TRY(ht_print_findings(result->output.file, "# ", &result->probe, network, &result->hosts));
    HT_TRY(ht_network_write(network, &result->hosts, network->endpoint_of, result->output.file));
    HT_TRY(ht_outputs_commit(&result->output, 1));
    if (has_twins)
        fputs("hiertopo: warning: several hosts have one name, so the file numbers them\n", stderr);
    if (strcmp(path, "-") != 0)
        HT_TRY(ht_print_findings(stdout, "", &result->probe, network, &result->hosts));
    /* Some MPIs never return from MPI_Finalize. */
    fflush(stdout);
    return HIERTOPO_SUCCESS;
}

static int lead(const hiertopo_machine *machine, struct ht_exchange *exchange, const char *path,
                int time_limit)
{
    struct result result = {0};

    HT_TRY(ht_check_probe_file(path, machine->hosts.count));
    HT_TRY(ht_output_try(path));

    int status = ht_measure_machine(machine, exchange, time_limit, &result.probe);
    if (status == HIERTOPO_SUCCESS)
        status = write_result(machine, path, &result);
    ht_outputs_close(&result.output, 1);
    ht_names_free(&result.hosts);
    ht_network_free(&result.network);
    ht_probe_free(&result.probe);
    return status;
}

/* Collective. */
static int probe(struct ht_comm *world, const char *path, int time_limit)
{
    struct ht_exchange exchange;
    hiertopo_machine *machine;

    /* The variable may well name the file that is yet to be written. */
    *world->options.network = '\0';
    HT_TRY(ht_survey_machine(world, 0, &machine));

    int status = ht_exchange_open(world, time_limit > LEAST_PATIENCE ? time_limit : LEAST_PATIENCE,
                                  &exchange);
    if (status == HIERTOPO_SUCCESS) {
        if (machine)
            status = lead(machine, &exchange, path, time_limit);
        ht_exchange_finish(&exchange);
    }
    ht_exchange_close(&exchange);
    hiertopo_machine_free(machine);
    return status;
}

static int run(const struct ht_arguments *arguments)
{
    const char *path = ht_flag_text(arguments, "output");
    struct ht_comm world;
    int time_limit;

    HT_TRY(ht_flag_count(arguments, "time_limit", MAX_TIME_LIMIT, &time_limit));
    if (!path)
        return ht_usage_error("probe needs -o FILE, the network file to write");

    int status = ht_world_open(arguments, &world);
    if (status == HIERTOPO_SUCCESS)
        status = probe(&world, path, time_limit ? time_limit : DEFAULT_TIME_LIMIT);
    return ht_world_close(&world, status);
}

const struct ht_command ht_probe_command = {
    .name = "probe",
    .operands = "-o FILE",
    .summary = "Measure the job's switches and rates, and write them as a network file.\n"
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
