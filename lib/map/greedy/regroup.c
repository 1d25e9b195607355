/* Improving a division into many parts, in rounds. A round gathers the parts in teams of close
 * neighbors, other teams each time. What happens within a team changes no edge that leaves it, so
 * each is a small problem of its own: it is annealed, or divided afresh and then annealed, and the
 * result stays if it is no heavier. */
#include "map/greedy/regroup.h"

#include "base/status.h"
#include "map/greedy/anneal.h"
#include "map/greedy/division.h"
#include "map/greedy/random.h"

#include <stdbool.h>

#define LARGEST_TEAM_AFRESH 8
#define STAGES_AFRESH 10

/* Annealing takes memory for each vertex and part of a team. */
#define MAX_PULLS (1 << 19)

enum {
    UNQUEUED = -1,
    DRAFTED = -2
};

struct round {
    const struct ht_subgraph *graph;
    struct ht_parts parts;
    int *part;
    bool afresh;
    int team_count;
    int *lineup; /* all parts, team by team */
    struct ht_grouping by_part;
    struct ht_grouping by_team;
    int *place; /* of each part in the lineup */
};

static int team_start(const struct round *round, int team)
{
    return (int)((int64_t)round->parts.count * team / round->team_count);
}

/* For drawing up one team after another. */
struct draft {
    struct ht_queue *queue;
    struct ht_queue_link *links;
    int64_t *tie; /* each queued part's weight to the team */
    int *team;    /* the team that last queued or drafted each part */
};

static void queue_neighbors(const struct round *round, int p, struct draft *draft)
{
    for (int i = round->by_part.start[p]; i < round->by_part.start[p + 1]; i++) {
        HT_EACH_ARC (arc, round->graph, round->by_part.members[i]) {
            int q = round->part[arc->to];
            if (draft->links[q].bucket == DRAFTED)
                continue;
            if (draft->team[q] == draft->team[p])
                ht_queue_remove(draft->queue, draft->links, q);
            else
                draft->tie[q] = 0;
            draft->team[q] = draft->team[p];
            draft->tie[q] += arc->weight;
            ht_queue_insert(draft->queue, draft->links, q, ht_bucket_of(draft->tie[q]));
        }
    }
}

/* Each team starts from the next free part, and takes the one most tied to it until it is full. */
static void draw_up_teams(struct round *round, int next, struct draft *draft)
{
    for (int p = 0; p < round->parts.count; p++)
        draft->team[p] = draft->links[p].bucket = UNQUEUED;
    for (int team = 0, place = 0; team < round->team_count; team++) {
        ht_queue_clear(draft->queue);
        for (; place < team_start(round, team + 1); place++) {
            int p = ht_queue_top(draft->queue);
            if (p >= 0)
                ht_queue_remove(draft->queue, draft->links, p);
            for (; p < 0; next = (next + 1) % round->parts.count)
                p = draft->links[next].bucket == DRAFTED ? -1 : next;
            draft->links[p].bucket = DRAFTED;
            draft->team[p] = team;
            round->lineup[place] = p;
            round->place[p] = place;
            queue_neighbors(round, p, draft);
        }
    }
}

static int divide_afresh(struct ht_worker *worker, const struct ht_subgraph *graph,
                         struct ht_parts parts, int part[])
{
    int64_t cut = ht_subgraph_cut(graph, part);
    int *other;

    if (cut == 0)
        return HIERTOPO_SUCCESS;
    worker->plan.tries = 1;
    if (!HT_TAKE(&worker->arena, other, graph->count) || ht_divide(worker, graph, parts, other) ||
        ht_anneal(worker, graph, parts, STAGES_AFRESH, other))
        return HIERTOPO_ERR_NOMEM;
    if (ht_subgraph_cut(graph, other) <= cut)
        memcpy(part, other, (size_t)graph->count * sizeof *part);
    return HIERTOPO_SUCCESS;
}

static int improve_team(struct ht_worker *worker, const void *context, int team)
{
    const struct round *round = context;
    const int *members = round->by_team.members + round->by_team.start[team];
    int start = team_start(round, team);
    int bounds[HT_MAX_PARTS + 1] = {0};
    struct ht_parts parts = {team_start(round, team + 1) - start, bounds};
    struct ht_subgraph piece;
    int *part;

    if (parts.count < 2)
        return HIERTOPO_SUCCESS;
    if (ht_subgraph_extract(&worker->arena, round->graph, &round->by_team, team, &piece) ||
        !HT_TAKE(&worker->arena, part, piece.count))
        return HIERTOPO_ERR_NOMEM;
    for (int v = 0; v < piece.count; v++) {
        part[v] = round->place[round->part[members[v]]] - start;
        bounds[part[v] + 1]++;
    }
    for (int p = 0; p < parts.count; p++)
        bounds[p + 1] += bounds[p];

    int status = round->afresh ? divide_afresh(worker, &piece, parts, part)
                               : ht_anneal(worker, &piece, parts, worker->plan.stages, part);
    for (int v = 0; v < piece.count; v++)
        round->part[members[v]] = round->lineup[start + part[v]];
    return status;
}

static int play_round(struct ht_worker *worker, struct round *round)
{
    struct ht_arena *arena = &worker->arena;
    struct draft draft = {.queue = worker->queues};
    int part_count = round->parts.count;
    int count = round->graph->count;
    int *team;

    if (!HT_TAKE(arena, round->lineup, part_count) || !HT_TAKE(arena, round->place, part_count) ||
        !HT_TAKE(arena, draft.links, (size_t)part_count + 1) ||
        !HT_TAKE(arena, draft.tie, part_count) || !HT_TAKE(arena, draft.team, part_count) ||
        !HT_TAKE(arena, team, count) ||
        ht_group_by_part(arena, count, round->part, part_count, &round->by_part))
        return HIERTOPO_ERR_NOMEM;
    draft.links++;
    draw_up_teams(round, ht_random_below(&worker->random, part_count), &draft);
    for (int v = 0; v < count; v++)
        team[v] = draft.team[round->part[v]];
    if (ht_group_by_part(arena, count, team, round->team_count, &round->by_team))
        return HIERTOPO_ERR_NOMEM;
    return ht_worker_run(worker, improve_team, round, round->team_count,
                         ht_element_count(round->graph));
}

static int largest_team(struct ht_parts parts)
{
    int64_t largest_part = 0;
    int size = HT_MAX_PARTS;

    for (int p = 0; p < parts.count; p++)
        if (ht_part_size(parts, p) > largest_part)
            largest_part = ht_part_size(parts, p);
    while (size > 2 && largest_part * size * size > MAX_PULLS)
        size--;
    return size;
}

int ht_regroup(struct ht_worker *worker, const struct ht_subgraph *graph, struct ht_parts parts,
               int part[])
{
    const struct ht_arena before = worker->arena;
    int largest = largest_team(parts);
    int annealings = worker->plan.annealings;
    int rounds = annealings + worker->plan.redivisions;
    int status = HIERTOPO_SUCCESS;

    if (parts.count == 2 && graph->count <= worker->plan.exact_size)
        return status;
    for (int i = 0; i < rounds && status == HIERTOPO_SUCCESS; i++) {
        /* The first round anneals, and the other annealings are evenly spread. */
        bool afresh = i * annealings % rounds >= annealings;
        struct round round = {.graph = graph, .parts = parts, .part = part, .afresh = afresh};
        int size = afresh ? 2 + ht_random_below(&worker->random, LARGEST_TEAM_AFRESH - 1) : largest;

        size = size < largest ? size : largest;
        round.team_count = (parts.count - 1) / size + 1;
        status = play_round(worker, &round);
        worker->arena = before;
    }
    return status;
}
