#include "comm/reorder/order.h"

#include "base/alloc.h"
#include "base/log.h"
#include "comm/gather.h"
#include "comm/library.h"
#include "comm/reorder/exchange.h"
#include "comm/survey/survey.h"
#include "map/cost.h"
#include "map/divide/divide.h"
#include "map/map.h"

#include <inttypes.h>
#include <string.h>

/* From this size on, the mode `auto` spreads the work. */
#define LEAST_DISTRIBUTED 4096

/* What the first rank of a group knows; elsewhere all zero. The group is a host or the job. */
struct problem {
    int *members; /* old ranks by vertex and slot; NULL if they are the same */
    hiertopo_slots *slots;
    hiertopo_graph *graph;
    int64_t leaving; /* the weight of the edges that leave the group */
    int *mapping;
    int *new_ranks; /* by slot */
    hiertopo_map_report result;
};

static const char *const mode_texts[] = {NULL, "in mode centralized", "in mode node",
                                         "in mode distributed", "in mode hosts"};

static enum ht_mode choose_mode(const struct ht_comm *comm)
{
    if (comm->options.mode != HT_MODE_AUTO)
        return comm->options.mode;
    return comm->size < LEAST_DISTRIBUTED ? HT_MODE_CENTRALIZED : HT_MODE_DISTRIBUTED;
}

static int find_host_slots(const hiertopo_machine *host, struct problem *problem)
{
    HT_TRY(HT_ALLOC(problem->members, host->size));
    for (int i = 0; i < host->size; i++)
        problem->members[i] = host->places[i].rank;
    return hiertopo_machine_slots(host, &problem->slots);
}

/* Local, on the first rank of a group. Frees the edges, to make room for the mapper. */
static int lead(const struct ht_survey *survey, enum ht_mode mode, struct ht_gathered *edges,
                struct problem *problem)
{
    const hiertopo_map_options options = ht_options_for_map(&survey->comm->options);

    if (mode == HT_MODE_NODE)
        HT_TRY(find_host_slots(survey->host.machine, problem));

    const int count = problem->slots->count;
    HT_TRY(ht_graph_among(count, problem->members, edges->items, (size_t)edges->starts[count],
                          &problem->graph, &problem->leaving));
    ht_gathered_free(edges);
    HT_TRY(HT_ALLOC(problem->mapping, count));
    HT_TRY(HT_ALLOC(problem->new_ranks, count));
    if (mode == HT_MODE_DISTRIBUTED)
        return HIERTOPO_SUCCESS;
    problem->result.size = sizeof problem->result;
    return ht_map(problem->graph, problem->slots, &options, mode == HT_MODE_HOSTS, problem->mapping,
                  &problem->result);
}

/* Collective; agreed. Carries the messages of the mode `distributed` until a round has none. */
static int map_together(const struct ht_comm *comm, int status, struct problem *problem)
{
    struct ht_divider divider = {
        .rank = comm->rank, .size = comm->size, .options = ht_options_for_map(&comm->options)};
    struct ht_messages outgoing = {0};

    if (status == HIERTOPO_SUCCESS && comm->rank == 0)
        status =
            ht_divider_start(&divider, problem->graph, problem->slots, problem->mapping, &outgoing);
    for (bool any_sent = true; any_sent;) {
        struct ht_messages incoming;

        status = ht_exchange(comm, status, &outgoing, &incoming, &any_sent);
        ht_messages_free(&outgoing);
        if (status == HIERTOPO_SUCCESS)
            status = ht_divider_step(&divider, &incoming, &outgoing);
        ht_messages_free(&incoming);
    }
    problem->result = divider.report;
    ht_divider_free(&divider);
    return status;
}

static bool is_alone_on_host(const hiertopo_slots *slots, int slot)
{
    for (int other = 0; other < slots->count; other++)
        if (other != slot && ht_slots_lca(slots, slot, other) >= slots->host_levels)
            return false;
    return true;
}

bool ht_order_isolates_rank_0(const hiertopo_slots *slots, int slot)
{
    return is_alone_on_host(slots, slot) && !is_alone_on_host(slots, 0) &&
           ht_mpi_reduce_is_faulty(ht_mpi_library());
}

/* Local, on the first rank of a group. Maps again, with vertex 0 in its old slot. */
static int keep_rank_0(const struct ht_comm *comm, struct problem *problem)
{
    hiertopo_map_options options = ht_options_for_map(&comm->options);
    HT_AUTO_FREE int *classes = NULL;

    HT_TRY(HT_ALLOC(classes, problem->slots->count));
    for (int v = 0; v < problem->slots->count; v++)
        classes[v] = v == 0;
    options.classes = classes;
    problem->result.size = sizeof problem->result;
    return hiertopo_map(problem->graph, problem->slots, &options, problem->mapping,
                        &problem->result);
}

static int64_t between_hosts(const struct problem *problem, const int mapping[])
{
    struct ht_level_sums traffic;

    ht_level_sums_measure(problem->graph, problem->slots, mapping, &traffic);
    return ht_level_sums_between_hosts(&traffic, problem->slots);
}

static int solve(const struct ht_survey *survey, const struct ht_edge edges[], int edge_count,
                 struct problem *problem, struct ht_order *order)
{
    const struct ht_comm *comm = survey->comm;
    const enum ht_mode mode = choose_mode(comm);
    MPI_Comm group = mode == HT_MODE_NODE ? survey->host.ranks : comm->mpi;
    hiertopo_reorder_report *report = &order->report;
    struct ht_gathered all;

    if (mode != HT_MODE_NODE)
        HT_TRY(ht_survey_slots(survey, &problem->slots));

    int status = ht_gather(comm, group, edges, (size_t)edge_count, sizeof *edges, &all);
    if (status == HIERTOPO_SUCCESS && all.starts)
        status = lead(survey, mode, &all, problem);
    ht_gathered_free(&all);
    if (mode == HT_MODE_DISTRIBUTED)
        HT_TRY(map_together(comm, status, problem));
    if (status == HIERTOPO_SUCCESS && problem->mapping &&
        ht_order_isolates_rank_0(problem->slots, problem->mapping[0]))
        status = keep_rank_0(comm, problem);
    HT_TRY(ht_agree(comm, status));

    for (int v = 0; problem->mapping && v < problem->slots->count; v++)
        problem->new_ranks[problem->mapping[v]] = problem->members ? problem->members[v] : v;
    HT_TRY_MPI(MPI_Scatter(problem->new_ranks, 1, MPI_INT, &order->new_rank, 1, MPI_INT, 0, group));

    if (mode == HT_MODE_NODE) {
        HT_TRY(ht_add_up_hosts(comm, &problem->result, &problem->leaving));
        report->between_hosts_before = report->between_hosts_after = problem->leaving;
    } else if (problem->graph) {
        report->between_hosts_before = between_hosts(problem, NULL);
        report->between_hosts_after = between_hosts(problem, problem->mapping);
    }
    return HIERTOPO_SUCCESS;
}

void ht_order_report(const struct ht_comm *comm, const char *what,
                     const hiertopo_map_report *result, hiertopo_reorder_report *report)
{
    memcpy(report->mapper, result->mapper, sizeof report->mapper);
    report->cost_before = result->cost_before;
    report->cost_after = result->cost_after;
    report->kept = result->kept;
    report->before = result->before;
    report->after = result->after;
    if (comm->rank == 0)
        ht_log("%d ranks %s (%s), %.3f s: J %" PRId64 " -> %" PRId64 ", between hosts %" PRId64
               " -> %" PRId64 "; %s",
               comm->size, what, *report->mapper ? report->mapper : "no search", report->seconds,
               report->cost_before, report->cost_after, report->between_hosts_before,
               report->between_hosts_after, ht_kept_text(report->kept));
}

int ht_order_find(const struct ht_comm *comm, const struct ht_edge edges[], int edge_count,
                  struct ht_order *order)
{
    const int part = choose_mode(comm) == HT_MODE_NODE ? HT_SURVEY_HOSTS : HT_SURVEY_JOB;
    const double start = ht_now();
    struct problem problem = {0};
    struct ht_survey survey;

    int status = ht_survey_open(comm, HT_SURVEY_MAPPING | part, &survey);
    if (status == HIERTOPO_SUCCESS)
        status = solve(&survey, edges, edge_count, &problem, order);
    if (status == HIERTOPO_SUCCESS) {
        order->report.mode = (int)choose_mode(comm);
        order->report.pinned += survey.pinned; /* a grid's survey may have pinned them */
        order->report.pins_refused = survey.pins_refused;
        order->report.seconds = ht_now() - start;
        ht_order_report(comm, mode_texts[choose_mode(comm)], &problem.result, &order->report);
    }
    free(problem.members);
    hiertopo_slots_free(problem.slots);
    hiertopo_graph_free(problem.graph);
    free(problem.mapping);
    free(problem.new_ranks);
    ht_survey_close(&survey);
    return status;
}
