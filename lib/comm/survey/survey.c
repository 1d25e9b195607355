#include "comm/survey/survey.h"

#include "base/alloc.h"
#include "base/floats.h"
#include "base/log.h"
#include "launch/pin.h"
#include "machine/affinity.h"
#include "map/slots.h"

#include <hiertopo/discover.h>
#include <inttypes.h>

/* Sets the pin of each rank that would be bound more narrowly by it. */
static int choose_pins(const hiertopo_machine *machine, struct ht_cpuset **by_rank)
{
    HT_TRY(HT_ALLOC(*by_rank, machine->size));
    for (int index = 0; index < machine->hosts.count; index++) {
        HT_AUTO_FREE struct ht_cpuset *pins = NULL;
        HT_AUTO(ht_host_free) struct ht_host host = {0};
        const int *ranks = ht_host_ranks(machine, index, &host.count);

        HT_TRY(HT_ALLOC(pins, host.count));
        HT_TRY(ht_machine_host(machine, index, &host));
        HT_TRY(ht_choose_pins(&host, pins));
        for (int i = 0; i < host.count; i++)
            if (!ht_cpuset_within(&host.processes[i].cpus, &pins[i]))
                (*by_rank)[ranks[i]] = pins[i];
    }
    return HIERTOPO_SUCCESS;
}

/* Collective. On return `pins` are those that have taken effect. */
static int apply_pins(struct ht_survey *survey, struct ht_cpuset pins[])
{
    MPI_Comm ranks = ht_survey_source(survey)->ranks;
    struct ht_cpuset pin;
    int totals[2];

    HT_TRY_MPI(MPI_Scatter(pins, sizeof pin, MPI_BYTE, &pin, sizeof pin, MPI_BYTE, 0, ranks));
    bool is_wanted = ht_cpuset_count(&pin) > 0;
    bool is_pinned = is_wanted && ht_affinity_narrow(&pin);
    if (!is_pinned)
        pin = (struct ht_cpuset){0};
    HT_TRY_MPI(MPI_Gather(&pin, sizeof pin, MPI_BYTE, pins, sizeof pin, MPI_BYTE, 0, ranks));

    const int mine[2] = {is_pinned, is_wanted && !is_pinned};
    HT_TRY_MPI(MPI_Allreduce(mine, totals, 2, MPI_INT, MPI_SUM, survey->comm->mpi));
    survey->pinned = totals[0];
    survey->pins_refused = totals[1];
    ht_log("pinned %d ranks; the OS refused %d", survey->pinned, survey->pins_refused);
    return HIERTOPO_SUCCESS;
}

/* Collective; the status is local. */
static int pin_unbound(struct ht_survey *survey, int status)
{
    hiertopo_machine *machine = ht_survey_source(survey)->machine;
    HT_AUTO_FREE struct ht_cpuset *pins = NULL;

    if (status == HIERTOPO_SUCCESS && machine)
        status = choose_pins(machine, &pins);
    HT_TRY(ht_agree(survey->comm, status));
    HT_TRY(apply_pins(survey, pins));
    for (int rank = 0; machine && rank < machine->size; rank++)
        if (ht_cpuset_count(&pins[rank]) > 0)
            HT_TRY(ht_machine_bind(machine, rank, &pins[rank]));
    return HIERTOPO_SUCCESS;
}

static int share_out(const struct ht_survey *survey, int status)
{
    hiertopo_machine *machine = ht_survey_source(survey)->machine;

    return status == HIERTOPO_SUCCESS && machine ? ht_machine_share_out(machine) : status;
}

/* Collective; the status is local. A rank that has failed takes part, unless it is a root. */
static int share_out_with_devices(struct ht_survey *survey, int status)
{
    if (ht_survey_source(survey)->ranks == MPI_COMM_NULL)
        return status;

    int shared = ht_agree_with_root(survey->comm, ht_survey_source(survey)->ranks, status);
    const bool has_places = shared == HIERTOPO_SUCCESS;
    if (has_places)
        shared = share_out(survey, ht_survey_hide_devices(survey));
    if (!*survey->comm->options.placement)
        shared = ht_survey_share_physical_host(survey, has_places, shared);
    return status != HIERTOPO_SUCCESS ? status : shared;
}

static int finish_described(struct ht_survey *survey, int flags, int status)
{
    hiertopo_machine *machine = survey->job.machine;

    if (status == HIERTOPO_SUCCESS && machine && (flags & HT_SURVEY_JOB))
        status = ht_machine_connect(machine, NULL);
    if (status == HIERTOPO_SUCCESS && machine && (flags & HT_SURVEY_XML))
        status = ht_survey_export_nodes(machine);
    HT_TRY(ht_agree_with_root(survey->comm, survey->job.ranks, status));
    return flags & HT_SURVEY_HOSTS ? ht_survey_deal_hosts(survey) : HIERTOPO_SUCCESS;
}

static int finish_live(struct ht_survey *survey, int flags, int status)
{
    if (!(flags & HT_SURVEY_JOB))
        return ht_agree(survey->comm, status);
    HT_TRY(ht_survey_merge_hosts(survey, status));
    return flags & HT_SURVEY_NODES ? ht_survey_gather_nodes(survey, flags & HT_SURVEY_XML)
                                   : HIERTOPO_SUCCESS;
}

int ht_survey_open(const struct ht_comm *comm, int flags, struct ht_survey *survey)
{
    const struct ht_options *options = &comm->options;
    const bool is_mapping = flags & HT_SURVEY_MAPPING;
    const bool with_devices = (flags & HT_SURVEY_DEVICES) || (is_mapping && options->gpu_sharing);
    int status = HIERTOPO_SUCCESS;

    *survey =
        (struct ht_survey){.comm = comm, .host = {MPI_COMM_NULL, NULL}, .job = {comm->mpi, NULL}};
    if (*options->placement)
        HT_TRY(ht_survey_read_placement(survey, with_devices));
    else
        status = ht_survey_live_hosts(survey, with_devices, flags & HT_SURVEY_XML);
    if (is_mapping && options->bind)
        status = pin_unbound(survey, status);
    status = with_devices ? share_out_with_devices(survey, status) : share_out(survey, status);
    return (*options->placement ? finish_described : finish_live)(survey, flags, status);
}

void ht_survey_close(struct ht_survey *survey)
{
    if (survey->host.ranks != survey->comm->context->host)
        ht_comm_release(&survey->host.ranks);
    hiertopo_machine_free(survey->host.machine);
    hiertopo_machine_free(survey->job.machine);
    ht_node_free(&survey->gpus);
    free(survey->visible);
}

int ht_survey_slots(const struct ht_survey *survey, hiertopo_slots **slots)
{
    const hiertopo_machine *machine = survey->job.machine;

    *slots = NULL;
    HT_TRY(ht_agree_with_root(survey->comm, survey->job.ranks,
                              machine ? hiertopo_machine_slots(machine, slots) : HIERTOPO_SUCCESS));
    for (int level = 0; *slots && level < (*slots)->level_count; level++)
        ht_log("level %s: %d groups, cost %" PRId64, (*slots)->names[level],
               (*slots)->group_counts[level], (*slots)->costs[level]);
    return HIERTOPO_SUCCESS;
}

int ht_survey_machine(const struct ht_comm *comm, int flags, hiertopo_machine **machine)
{
    struct ht_survey survey;

    int status = ht_survey_open(comm, flags | HT_SURVEY_JOB | HT_SURVEY_NODES, &survey);
    *machine = survey.job.machine;
    survey.job.machine = NULL;
    ht_survey_close(&survey);
    return ht_machine_keep_if(status, machine);
}

static int discover(const struct ht_comm *comm, hiertopo_machine **machine)
{
    HT_TRY(
        ht_agree(comm, machine ? HIERTOPO_SUCCESS : ht_fail(HIERTOPO_ERR_ARG, "machine is NULL")));
    return ht_survey_machine(comm, HT_SURVEY_DEVICES, machine);
}

int hiertopo_machine_discover(MPI_Comm comm, MPI_Info info, hiertopo_machine **machine)
{
    HT_SHIELD_FLOATS();
    struct ht_comm ours;

    if (machine)
        *machine = NULL;

    int status = ht_comm_open(comm, info, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = discover(&ours, machine);
    ht_comm_close(&ours);
    return status;
}
