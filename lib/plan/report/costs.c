#include "plan/report/costs.h"

#include "base/alloc.h"
#include "plan/report/calls.h"

#include <math.h>

/* How many times the model's time a real one may be. The model leaves out what MPI itself does, and
 * guessed figures are those of a fast network. */
#define KNOWN_SLACK 1.5
#define MEMORY_SLACK 20
#define GUESSED_SLACK 2500

/* Of the ranks' mean, for lack of links. */
static struct ht_phase_time time_to_copy(const struct ht_sizes *sizes, int ranks)
{
    const double bytes = (sizes->all_sent.bytes + sizes->all_collective.bytes) / ranks;
    const double messages = (sizes->all_sent.messages + sizes->all_collective.messages) / ranks;

    return (struct ht_phase_time){.all = bytes / ht_default_rate(HT_COST_HOST) +
                                         messages * HT_MEMORY_LATENCY,
                                  .latency = messages * HT_MEMORY_LATENCY};
}

struct slack {
    double latency, bytes;
};

/* A very slow network is blamed on its latency only where the messages are short. */
static struct slack slack_of(const struct ht_evidence *evidence, const struct ht_sizes *sizes)
{
    struct slack slack = {ht_are_mostly_short(sizes) ? GUESSED_SLACK : MEMORY_SLACK, GUESSED_SLACK};

    if (evidence->plan && evidence->machine->hosts.count == 1)
        return (struct slack){MEMORY_SLACK, MEMORY_SLACK};
    if (evidence->knows_latency)
        slack.latency = KNOWN_SLACK;
    if (evidence->plan && evidence->plan->recorded_link.rate_source > HIERTOPO_RATE_DEFAULT)
        slack.bytes = KNOWN_SLACK;
    return slack;
}

static void add(struct ht_cost_of_run *cost, double seconds, bool is_loop)
{
    cost->all += seconds;
    cost->in_loop += is_loop ? seconds : 0;
}

/* Stretches two times alike until they fill `room`, but each only up to its slack. */
static void stretch(double *latency, double *bytes, struct slack slack, double room)
{
    const double most_latency = *latency * slack.latency, most_bytes = *bytes * slack.bytes;
    const double factor = *latency + *bytes > 0 ? room / (*latency + *bytes) : 0;

    *bytes = fmin(most_bytes, room - fmin(most_latency, *latency * factor));
    *latency = fmin(most_latency, room - *bytes);
}

struct ht_transfer_costs ht_transfer_costs(const struct ht_evidence *evidence)
{
    struct ht_transfer_costs costs = {0};
    double predicted_latency = 0;

    for (int phase = 0; phase <= evidence->graph->traffic->last_phase; phase++) {
        struct ht_sizes sizes;

        ht_sizes_sum(evidence->graph, 1U << phase, &sizes);

        const double transfer = evidence->times->phases[phase].parts[HT_TRANSFER];
        const struct ht_phase_time copy = time_to_copy(&sizes, evidence->graph->vertex_count);
        const struct ht_phase_time model = evidence->plan ? evidence->plan->recorded[phase] : copy;
        const bool is_in_memory = evidence->plan &&
                                  model.all - model.latency < copy.all - copy.latency &&
                                  evidence->machine->hosts.count == 1;
        const bool is_loop = phase == evidence->main_loop;
        double latency = model.latency;
        double bytes = is_in_memory ? copy.all - copy.latency : model.all - model.latency;

        predicted_latency += latency;
        stretch(&latency, &bytes, slack_of(evidence, &sizes), transfer);
        add(&costs.latency, latency, is_loop);
        add(&costs.bandwidth, bytes, is_loop);
        add(&costs.unexplained, transfer - latency - bytes, is_loop);
        costs.in_memory += is_in_memory ? bytes : 0;
    }
    costs.latency_stretch = predicted_latency > 0 ? costs.latency.all / predicted_latency : 0;
    return costs;
}

/* A rank that sleeps loses nothing by sharing, so its processor time bounds the loss too. */
static void add_host(const struct ht_evidence *evidence, int host, const int threads[],
                     const struct ht_rank_binding bindings[], enum ht_binding_harm harm,
                     const double cpu_times[], struct ht_crowding_cost *cost)
{
    int count;
    const int *ranks = ht_host_ranks(evidence->machine, host, &count);
    double used = 0, processors = 0, lost = 0;

    for (const int *rank = ranks; rank < ranks + count; rank++) {
        const double crowding = fmax(bindings[*rank].crowding, 1);

        if (bindings[*rank].harm != harm)
            continue;
        cost->ranks++;
        used += cpu_times[*rank];
        processors += threads[*rank] / crowding;
        lost = fmax(lost, fmin(ht_computing_of(evidence->times->ranks[*rank]) * (1 - 1 / crowding),
                               cpu_times[*rank] / threads[*rank] * (crowding - 1)));
    }

    const double capacity = processors * evidence->times->whole.all;
    const double busy = capacity > 0 ? fmin(used / capacity, 1) : 0;
    cost->busy = fmax(cost->busy, busy);
    cost->seconds = fmax(cost->seconds, busy * lost);
}

int ht_crowding_cost(const struct ht_evidence *evidence, const int threads[],
                     const struct ht_rank_binding bindings[], enum ht_binding_harm harm,
                     struct ht_crowding_cost *cost)
{
    const struct ht_traffic *traffic = evidence->graph->traffic;
    HT_AUTO_FREE double *cpu_times = NULL;

    *cost = (struct ht_crowding_cost){0};
    HT_TRY(HT_ALLOC(cpu_times, traffic->rank_count));
    for (size_t p = 0; p < traffic->process_count; p++)
        cpu_times[traffic->processes[p].rank] =
            HT_NANOSECOND * (double)traffic->processes[p].cpu_time;
    for (int host = 0; host < evidence->machine->hosts.count; host++)
        add_host(evidence, host, threads, bindings, harm, cpu_times, cost);
    return HIERTOPO_SUCCESS;
}
