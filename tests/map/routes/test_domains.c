/* Loads among NVLink domains, against their definition: a link between hosts carries what the ranks
 * below it send to those that are neither below it nor in their own domain. */
#include "generate.h"
#include "support/support.h"

#include "map/cost.h"
#include "map/map.h"
#include "model/traffic_loads.h"

#include <hiertopo/machine.h>
#include <math.h>
#include <stdio.h>

#define PER_HOST 2
#define RANKS 24
#define BYTES 1000

/* Of hosts, leaves and pods. */
static const int ranks_below[3] = {PER_HOST, 3 * PER_HOST, 6 * PER_HOST};

#define SWITCHES(first)                                                                            \
    "SwitchName=a Nodes=n[0-2] " first "\nSwitchName=b Nodes=n[3-5]\n"                             \
    "SwitchName=c Nodes=n[6-8]\nSwitchName=d Nodes=n[9-11]\n"                                      \
    "SwitchName=p Switches=a,b\nSwitchName=q Switches=c,d\nSwitchName=top Switches=p,q\n"          \
    "LevelName=host Rate=10\nLevelName=switch Rate=40\n"

static const struct domains {
    const char *network;
    int size, end; /* the ranks before `end` are in domains of that size */
} cases[] = {
    {SWITCHES(""), 1, 0},
    {SWITCHES("Domain=nvlink"), 6, 6},
    {SWITCHES("") "LevelName=switch1 Domain=nvlink", 6, RANKS},
    {SWITCHES("") "LevelName=switch2 Domain=nvlink", 12, RANKS},
    {SWITCHES("") "LevelName=switch3 Domain=nvlink", RANKS, RANKS},
};

static hiertopo_slots *make_slots(const struct domains *domains)
{
    char placement[RANKS * sizeof "n11 1\n"];
    hiertopo_machine *machine;
    hiertopo_slots *slots;

    for (int rank = 0, at = 0; rank < RANKS; rank++)
        at += snprintf(placement + at, sizeof placement - (size_t)at, "n%d %d\n", rank / PER_HOST,
                       rank % PER_HOST);
    assert_success(place_job("core:2 pu:1", placement, scratch_file("net", domains->network), false,
                             &machine));
    assert_success(hiertopo_machine_slots(machine, &slots));
    hiertopo_machine_free(machine);
    return slots;
}

static bool crosses(const struct domains *domains, int height, int a, int b)
{
    return a / ranks_below[height] != b / ranks_below[height] &&
           !(a < domains->end && a / domains->size == b / domains->size);
}

/* sent[a][b] is between slots. */
static void check_loads(const struct domains *domains, const struct ht_loads *loads,
                        double sent[RANKS][RANKS])
{
    const struct ht_links *links = loads->links;
    double hops = 0;

    for (int height = 0; height < 3; height++) {
        for (int first = 0; first < RANKS; first += ranks_below[height]) {
            const struct ht_load load =
                loads->of[links->tiers[links->host_tier - height].link_of[first]];
            double up = 0, down = 0;

            for (int a = first; a < first + ranks_below[height]; a++) {
                for (int b = 0; b < RANKS; b++) {
                    up += crosses(domains, height, a, b) * sent[a][b];
                    down += crosses(domains, height, a, b) * sent[b][a];
                }
            }
            if (load.bytes != up + down || load.excess != up - down)
                stop_test("%s: %g and %g at height %d above rank %d, not %g and %g",
                          domains->network, load.bytes, load.excess, height, first, up + down,
                          up - down);
            hops += up + down;
        }
    }
    assert_true(loads->hops == hops);
}

static void flows_and_all_to_alls_inside_a_domain_load_no_link(void **state)
{
    uint64_t random = 1;
    (void)state;

    for (const struct domains *domains = cases; domains < cases + HT_COUNT(cases); domains++) {
        hiertopo_slots *slots = make_slots(domains);
        double sent[RANKS][RANKS] = {0};
        int members[RANKS];
        struct ht_router router;
        struct ht_loads loads;

        assert_success(ht_loads_create(slots->links, &loads));
        assert_success(ht_router_create(&loads, &router));
        for (int size = 2; size < RANKS; size += 3) {
            random_permutation(&random, RANKS, members);
            ht_route_all_pairs(&router, members, size, (struct ht_volume){BYTES, 0});
            for (int i = 0; i < size * size; i++)
                sent[members[i / size]][members[i % size]] += BYTES;
            for (int i = 1; i < RANKS; i++) {
                ht_route_pair(&router, members[i - 1], members[i], (struct ht_volume){i, 0});
                sent[members[i - 1]][members[i]] += i;
            }
        }
        check_loads(domains, &loads, sent);
        assert_int_equal(ht_route_latency(slots->links, 0, 5) == HT_MEMORY_LATENCY,
                         domains->end > 0);
        free(router.below);
        ht_loads_free(&loads);
        hiertopo_slots_free(slots);
    }
}

/* The annealers check their own sums here. */
static void four_shuffled_rings_find_the_four_domains(void **state)
{
    const hiertopo_map_options options = {.size = sizeof options,
                                          .effort = HIERTOPO_EFFORT_FAST,
                                          .objective = HIERTOPO_OBJECTIVE_TIME};
    hiertopo_map_report report = {.size = sizeof report};
    struct edges edges = {.vertex_count = RANKS};
    hiertopo_slots *slots = make_slots(&cases[2]);
    uint64_t random = 2;
    int mapping[RANKS];
    (void)state;

    /* Each ring has one light edge to the next. */
    for (int v = 0; v < RANKS; v++)
        add_edge(&edges, v, v - v % 6 + (v + 1) % 6, BYTES);
    for (int v = 0; v < RANKS; v += 6)
        add_edge(&edges, v, (v + 9) % RANKS, 20);

    hiertopo_graph *graph = finish_graph(&edges, &random);
    assert_success(ht_map(graph, slots, &options, false, mapping, &report));
    assert_true(fabs(report.after.seconds - 20.0 / 2 / 10) < 1e-9);
    assert_success(ht_map(graph, slots, &options, true, mapping, &report));
    assert_true(report.after.seconds < report.before.seconds);
    hiertopo_graph_free(graph);
    hiertopo_slots_free(slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flows_and_all_to_alls_inside_a_domain_load_no_link),
        cmocka_unit_test(four_shuffled_rings_find_the_four_domains),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
