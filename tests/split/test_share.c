/* Sharing out devices, against a search through every assignment. */
#include "support/support.h"

#include "machine/devices/share.h"

#include <stdbool.h>
#include <string.h>

#define MOST_PROCESSES 8
#define MOST_DEVICES 4

struct problem {
    int processes, devices;
    int distances[MOST_PROCESSES * MOST_DEVICES];
};

/* Lower is better. Loads differ by at most one just when their squares have the least sum. */
static int score(const struct problem *problem, enum ht_share_goal goal, const int choices[])
{
    int loads[MOST_DEVICES] = {0};
    int distance = 0;
    int squares = 0;

    for (int i = 0; i < problem->processes; i++) {
        distance += problem->distances[i * problem->devices + choices[i]];
        squares += 2 * loads[choices[i]]++ + 1;
    }
    return goal == HT_SHARE_EVENLY ? 1000 * squares + distance : 1000 * distance + squares;
}

static bool next_assignment(const struct problem *problem, int choices[])
{
    for (int i = 0; i < problem->processes; i++) {
        choices[i] = (choices[i] + 1) % problem->devices;
        if (choices[i] > 0)
            return true;
    }
    return false;
}

static int best_score(const struct problem *problem, enum ht_share_goal goal)
{
    int choices[MOST_PROCESSES] = {0};
    int best = score(problem, goal, choices);

    while (next_assignment(problem, choices))
        if (score(problem, goal, choices) < best)
            best = score(problem, goal, choices);
    return best;
}

static void no_assignment_is_better(void **state)
{
    uint64_t seed = 1;
    (void)state;

    for (int round = 0; round < 2000; round++) {
        enum ht_share_goal goal = round % 2 ? HT_SHARE_EVENLY : HT_SHARE_NEAREST;
        struct problem problem = {.processes = 1 + random_below(&seed, MOST_PROCESSES)};
        int spread = 2 + random_below(&seed, 8);
        int choices[MOST_PROCESSES];

        problem.devices = 1 + random_below(&seed, MOST_DEVICES);
        for (int i = 0; i < problem.processes * problem.devices; i++)
            problem.distances[i] = random_below(&seed, spread);
        assert_success(
            ht_share(problem.processes, problem.devices, problem.distances, goal, choices));
        if (score(&problem, goal, choices) != best_score(&problem, goal))
            fail_msg("round %d: score %d, but %d is possible", round,
                     score(&problem, goal, choices), best_score(&problem, goal));
    }
}

static void ties_give_runs_with_the_longer_first(void **state)
{
    static const int equal[40 * 9];
    int choices[40];
    (void)state;

    for (int goal = HT_SHARE_EVENLY; goal <= HT_SHARE_NEAREST; goal++) {
        for (int processes = 1; processes <= 40; processes++) {
            for (int devices = 1; devices <= 9; devices++) {
                int process = 0;

                assert_success(ht_share(processes, devices, equal, goal, choices));
                for (int device = 0; device < devices; device++)
                    for (int i = device; i < processes; i += devices)
                        assert_int_equal(choices[process++], device);
            }
        }
    }
}

/* Processes 0 and 2 have no device of their own, and the devices come in the other order. */
static void ties_follow_the_neighbours(void **state)
{
    static const int distances[] = {1, 1, 1, 0, 1, 1, 0, 1};
    static const int expected[] = {1, 1, 0, 0};
    int choices[4];
    (void)state;

    assert_success(ht_share(4, 2, distances, HT_SHARE_EVENLY, choices));
    assert_memory_equal(choices, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_assignment_is_better),
        cmocka_unit_test(ties_give_runs_with_the_longer_first),
        cmocka_unit_test(ties_follow_the_neighbours),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
