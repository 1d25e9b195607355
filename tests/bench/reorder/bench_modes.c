/* The mode `distributed` against `centralized`: cost, and CPU time. One process plays all ranks.
 *
 *   bench_modes [MAPPER [LEAST_RANKS [MOST_RANKS]]]
 */
#include "base/alloc.h"
#include "generate.h"
#include "map/slots.h"
#include "simulate.h"

#include <math.h>
#include <stdio.h>

#define SEEDS 3

enum pattern {
    MESH_2D,
    MESH_3D,
    POWER_LAW,
    HALO_7,
    HALO_27,
    TRAINING
};

static const char *const pattern_names[] = {"mesh2d", "mesh3d", "powerlaw",
                                            "halo7",  "halo27", "training"};

static const struct cluster flat = {"128", {128}, 8, 0};
static const struct cluster switched = {"48-sw", {48}, 0, 16};
static const struct cluster mixed = {"mixed", {48, 128, 64}, 0, 0};
static const struct cluster gpus = {"8-sw", {8}, 0, 32};

static const struct problem {
    enum pattern pattern;
    int sides[3]; /* their product is the number of ranks */
    const struct cluster *cluster;
} problems[] = {
    {MESH_2D, {4096, 1, 1}, &flat},      {MESH_3D, {4096, 1, 1}, &flat},
    {MESH_3D, {4096, 1, 1}, &mixed},     {POWER_LAW, {4096, 1, 1}, &flat},
    {HALO_7, {16, 16, 16}, &flat},       {HALO_7, {16, 16, 16}, &mixed},
    {TRAINING, {8, 16, 32}, &gpus},      {HALO_27, {18, 18, 18}, &switched},
    {MESH_3D, {6144, 1, 1}, &switched},  {HALO_7, {24, 24, 24}, &switched},
    {MESH_2D, {16384, 1, 1}, &switched}, {MESH_3D, {16384, 1, 1}, &flat},
    {MESH_3D, {65536, 1, 1}, &flat},
};

static int rank_count(const struct problem *problem)
{
    return problem->sides[0] * problem->sides[1] * problem->sides[2];
}

static struct edges generate_edges(const struct problem *problem, uint64_t *random)
{
    const int *sides = problem->sides;

    switch (problem->pattern) {
    case POWER_LAW:
        return generate_power_law(sides[0], random);
    case HALO_7:
        return generate_product((struct axis[]){
            {sides[0], AXIS_RING, 1}, {sides[1], AXIS_RING, 1}, {sides[2], AXIS_RING, 1}, {0}});
    case HALO_27:
        return generate_full_stencil(sides, true, (int64_t[]){256, 16, 1});
    case TRAINING:
        return generate_product((struct axis[]){{sides[0], AXIS_CLIQUE, 100},
                                                {sides[1], AXIS_LINE, 10},
                                                {sides[2], AXIS_RING, 30},
                                                {0}});
    default:
        return generate_mesh(sides[0], problem->pattern == MESH_2D ? 2 : 3, random);
    }
}

/* Sums over the seeds. */
struct totals {
    double central_cost, central_seconds;
    double cost, busiest_rank, critical_path;
};

static void add_run(const struct instance *instance, const hiertopo_map_options *options,
                    int mapping[], struct totals *totals)
{
    hiertopo_map_report report = {.size = sizeof report};
    struct simulation simulation;
    double start = cpu_seconds();

    require(hiertopo_map(instance->graph, instance->slots, options, mapping, &report));
    totals->central_seconds += cpu_seconds() - start;
    totals->central_cost += (double)report.cost_after;

    require(simulate_distributed(instance->graph, instance->slots, options, mapping, &simulation));
    totals->cost += (double)simulation.report.cost_after;
    totals->busiest_rank += simulation.busiest_rank;
    totals->critical_path += simulation.critical_path;
}

static struct totals measure(const struct problem *problem, const char *mapper)
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = mapper};
    struct totals totals = {0};
    uint64_t random = 1;
    struct edges edges = generate_edges(problem, &random);
    struct instance instance = {.graph = finish_graph(&edges, &random),
                                .slots = generate_slots(problem->cluster, rank_count(problem))};
    int *mapping;

    instance.slots->host_levels = problem->cluster->switch_size ? 2 : 1;
    require(HT_ALLOC(mapping, rank_count(problem)));
    for (options.seed = 0; options.seed < SEEDS; options.seed++)
        add_run(&instance, &options, mapping, &totals);
    free(mapping);
    free_instance(&instance);
    return totals;
}

int main(int argc, char **argv)
{
    const char *mapper = argc > 1 ? argv[1] : "auto";
    const long least_ranks = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    const long most_ranks = argc > 3 ? strtol(argv[3], NULL, 10) : INT_MAX;

    printf("| traffic | ranks | hosts | J / centralized | centralized, s | busiest rank, s "
           "| times shorter | critical path, s |\n|-|-|-|-|-|-|-|-|\n");
    for (const struct problem *problem = problems; problem < problems + HT_COUNT(problems);
         problem++) {
        if (rank_count(problem) < least_ranks || rank_count(problem) > most_ranks)
            continue;
        struct totals totals = measure(problem, mapper);
        printf("| %s | %d | %s | %.3f | %.3f | %.3f | %.1f | %.3f |\n",
               pattern_names[problem->pattern], rank_count(problem), problem->cluster->name,
               totals.cost / totals.central_cost, totals.central_seconds / SEEDS,
               totals.busiest_rank / SEEDS, totals.central_seconds / totals.busiest_rank,
               totals.critical_path / SEEDS);
        fflush(stdout);
    }
    return 0;
}
