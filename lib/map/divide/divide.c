#include "map/divide/divide.h"

#include "base/alloc.h"
#include "map/divide/cut.h"
#include "map/divide/plan.h"

#include <string.h>

enum kind {
    TASK,      /* then a task's block */
    SCOUT,     /* likewise: the whole job, for the rank that may scout */
    CUT,       /* then the mapping of a try */
    CANDIDATE, /* then the scout's mapping */
    PLACES     /* then a struct place for each vertex of a task */
};

/* The start of each letter. */
struct heading {
    enum kind kind;
    int attempt;                /* TASK: which member of the crew this is for */
    int owner;                  /* TASK: the crew's first */
    hiertopo_map_report report; /* CUT and CANDIDATE */
};

struct place {
    int role;
    int rank;
};

/* Returns the room for the body; or NULL, with the message set. */
static void *write_letter(struct ht_mail *outbox, int to, struct heading heading, size_t body_size)
{
    struct heading *start = ht_mail_add(outbox, to, sizeof heading + body_size);

    if (!start)
        return NULL;
    *start = heading;
    return start + 1;
}

static const struct heading *heading_of(const struct ht_letter *letter)
{
    return letter->bytes;
}

static const void *body_of(const struct ht_letter *letter)
{
    return heading_of(letter) + 1;
}

static size_t body_size_of(const struct ht_letter *letter)
{
    return letter->size - sizeof(struct heading);
}

static int send_task(const struct ht_task *task, bool with_scout, struct ht_mail *outbox)
{
    const struct ht_crew crew = ht_crew_of(task);

    for (int i = 0; i < crew.count; i++) {
        const struct heading heading = {.kind = with_scout && i == crew.count - 1 ? SCOUT : TASK,
                                        .attempt = i,
                                        .owner = crew.ranks[0]};
        void *body = write_letter(outbox, crew.ranks[i], heading, task->block_size);
        if (!body)
            return HIERTOPO_ERR_NOMEM;
        memcpy(body, task->block, task->block_size);
    }
    return HIERTOPO_SUCCESS;
}

static int send_part(const struct ht_task *part, void *outbox)
{
    return send_task(part, false, outbox);
}

static int send_try(const struct ht_divider *divider, const struct heading *request,
                    struct ht_mail *outbox)
{
    const struct ht_task *task = &divider->task;
    const int count = task->slots->count;
    hiertopo_map_options options = divider->options;
    bool scouts = false;

    if (request->kind == SCOUT && ht_is_worth_scouting(&task->graph, &scouts))
        return HIERTOPO_ERR_NOMEM;

    const struct heading heading = {.kind = scouts ? CANDIDATE : CUT,
                                    .report.size = sizeof heading.report};
    int *mapping = write_letter(outbox, request->owner, heading, (size_t)count * sizeof *mapping);
    if (!mapping)
        return HIERTOPO_ERR_NOMEM;

    struct heading *written = outbox->letters[outbox->count - 1].bytes;
    options.effort = ht_effort_of_try(options.effort, count, divider->size);
    if (scouts)
        return hiertopo_map(&task->graph, task->slots, &options, mapping, &written->report);
    return ht_cut_try(task, &options, request->attempt, mapping, &written->report);
}

static int send_places(const struct ht_divider *divider, struct ht_mail *outbox)
{
    const struct ht_task *task = &divider->task;
    const int count = task->slots->count;
    struct place *places =
        write_letter(outbox, 0, (struct heading){.kind = PLACES}, (size_t)count * sizeof *places);
    int *mapping;

    if (!places || HT_ALLOC(mapping, count))
        return HIERTOPO_ERR_NOMEM;

    int status = hiertopo_map(&task->graph, task->slots, &divider->options, mapping, NULL);
    for (int v = 0; status == HIERTOPO_SUCCESS && v < count; v++)
        places[v] = (struct place){task->roles[v], task->ranks[mapping[v]]};
    free(mapping);
    return status;
}

static int take_task(struct ht_divider *divider, const struct ht_letter *letter,
                     struct ht_mail *outbox)
{
    struct ht_task *task = &divider->task;

    int status = ht_task_unpack(body_of(letter), body_size_of(letter), task);
    if (status != HIERTOPO_SUCCESS)
        return status;

    bool cuts = ht_is_worth_cutting(&task->graph, task->slots);
    status = cuts ? send_try(divider, heading_of(letter), outbox) : send_places(divider, outbox);
    if (!cuts || heading_of(letter)->owner != divider->rank)
        ht_task_free(task);
    return status;
}

static int take_best_cut(struct ht_divider *divider, const struct ht_letter *best,
                         struct ht_mail *outbox)
{
    if (!divider->report.mapper[0])
        memcpy(divider->report.mapper, heading_of(best)->report.mapper, HIERTOPO_MAX_MAPPER_NAME);

    int status = ht_cut_apply(&divider->task, body_of(best), send_part, outbox);
    ht_task_free(&divider->task);
    return status;
}

static void take_candidate(struct ht_divider *divider, const struct ht_letter *letter)
{
    memcpy(divider->mapping, body_of(letter), body_size_of(letter));
    divider->report = heading_of(letter)->report;
}

/* The mapping to beat is the scout's, or else the old order. */
static int judge(struct ht_divider *divider)
{
    int64_t cost;

    int status = hiertopo_map_cost(divider->graph, divider->slots, divider->assembled, &cost);
    if (status == HIERTOPO_SUCCESS && cost < divider->report.cost_after) {
        memcpy(divider->mapping, divider->assembled, (size_t)divider->size * sizeof(int));
        divider->report.cost_after = cost;
        divider->report.kept = HIERTOPO_KEPT_NOT;
    }
    return status == HIERTOPO_ERR_LIMIT ? HIERTOPO_SUCCESS : status;
}

static int take_places(struct ht_divider *divider, const struct ht_letter *letter)
{
    const struct place *places = body_of(letter);
    int count = (int)(body_size_of(letter) / sizeof *places);

    for (int i = 0; i < count; i++)
        divider->assembled[places[i].role] = places[i].rank;
    divider->unplaced -= count;
    return divider->unplaced == 0 ? judge(divider) : HIERTOPO_SUCCESS;
}

int ht_divider_start(struct ht_divider *divider, const hiertopo_graph *graph,
                     const hiertopo_slots *slots, int mapping[], struct ht_mail *outbox)
{
    struct ht_task whole;

    divider->graph = graph;
    divider->slots = slots;
    divider->mapping = mapping;
    divider->unplaced = slots->count;
    divider->report.size = sizeof divider->report;

    int status = hiertopo_map_cost(graph, slots, NULL, &divider->report.cost_before);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (divider->report.cost_before == 0 || !ht_is_worth_cutting(graph, slots))
        return hiertopo_map(graph, slots, &divider->options, mapping, &divider->report);

    divider->report.cost_after = divider->report.cost_before;
    divider->report.kept = HIERTOPO_KEPT_NO_GAIN;
    for (int v = 0; v < slots->count; v++)
        mapping[v] = v;
    if (HT_ALLOC(divider->assembled, slots->count))
        return HIERTOPO_ERR_NOMEM;

    status = ht_task_whole(graph, slots, &whole);
    if (status == HIERTOPO_SUCCESS)
        status = send_task(&whole, true, outbox);
    ht_task_free(&whole);
    return status;
}

int ht_divider_step(struct ht_divider *divider, const struct ht_mail *inbox, struct ht_mail *outbox)
{
    const struct ht_letter *best = NULL;
    int status = HIERTOPO_SUCCESS;

    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < inbox->count; i++) {
        const struct ht_letter *letter = &inbox->letters[i];
        const struct heading *heading = heading_of(letter);

        if (heading->kind == TASK || heading->kind == SCOUT)
            status = take_task(divider, letter, outbox);
        else if (heading->kind == CANDIDATE)
            take_candidate(divider, letter);
        else if (heading->kind == PLACES)
            status = take_places(divider, letter);
        else if (!best || heading->report.cost_after < heading_of(best)->report.cost_after)
            best = letter;
    }
    return status == HIERTOPO_SUCCESS && best ? take_best_cut(divider, best, outbox) : status;
}

void ht_divider_free(struct ht_divider *divider)
{
    ht_task_free(&divider->task);
    free(divider->assembled);
}
