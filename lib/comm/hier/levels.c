/* From a list of hints to a grouping on every rank. Rank 0 alone holds a table of all ranks, and
 * only until it has sent the grouping. */
#include "base/alloc.h"
#include "comm/arguments.h"
#include "comm/gather.h"
#include "comm/hier/hier.h"
#include "comm/split/color.h"
#include "map/slots.h"
#include "model/collective_time.h"

#include <stdio.h>
#include <string.h>

_Static_assert(HT_MAX_LEVELS <= HT_MAX_HIER_LEVELS, "`auto` takes every level of the slots");

struct levels {
    int count;
    char *text;
    struct ht_hint *hints; /* and then "machine" */

    /* On rank 0. */
    int *colors;           /* [level * size + rank]; the hosts follow as one more level */
    hiertopo_slots *slots; /* if a hint looks at the network */
    char names[HT_MAX_HIER_LEVELS][HT_LEVEL_NAME_SIZE];
};

static int parse(const char *text, struct levels *levels)
{
    levels->count = 1;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (++levels->count > HT_MAX_HIER_LEVELS)
            return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d levels", HT_MAX_HIER_LEVELS);
    HT_TRY(HT_ALLOC(levels->hints, levels->count + 1));
    HT_TRY(ht_format(&levels->text, "%s", text));

    char *rest = levels->text;
    for (int level = 0; level < levels->count; level++) {
        int status = ht_hint_parse(strsep(&rest, ","), &levels->hints[level]);
        if (status != HIERTOPO_SUCCESS)
            return ht_fail(status, "level %d: %s", level, hiertopo_last_error());
    }
    return ht_hint_parse("machine", &levels->hints[levels->count]);
}

static int compare_counts(const struct ht_argument *mine, int rank, const void *first,
                          int first_rank)
{
    int count = *(const int *)mine->value;

    (void)rank;
    if (count == *(const int *)first)
        return HIERTOPO_SUCCESS;
    return ht_fail(HIERTOPO_ERR_HINT, "the number of levels is %d, but %d on rank %d", count,
                   *(const int *)first, first_rank);
}

static int color_by_hints(const struct ht_survey *survey, struct levels *levels)
{
    const struct ht_comm *comm = survey->comm;
    size_t rows = comm->rank == 0 ? (size_t)comm->size : 0;

    HT_TRY(ht_agree(comm, HT_ALLOC(levels->colors, (levels->count + 1) * rows)));
    for (int level = 0; level < levels->count; level++)
        ht_hint_name(&levels->hints[level], levels->names[level], HT_LEVEL_NAME_SIZE);
    for (int level = 0; level <= levels->count; level++) {
        struct ht_verdict verdict;
        HT_AUTO(ht_gathered_free) struct ht_gathered all = {0};

        int status = ht_hint_color(survey, &levels->hints[level], false, &verdict);
        HT_TRY(ht_gather_after(comm, status, comm->mpi, &verdict.color, 1, sizeof(int), &all));
        if (rows)
            memcpy(levels->colors + level * rows, all.items, rows * sizeof(int));
    }
    return HIERTOPO_SUCCESS;
}

/* Where no level divides the job, the hosts either hold one rank each or are one host. */
static int take_slot_levels(const hiertopo_slots *slots, struct levels *levels)
{
    size_t size = (size_t)slots->count;
    int depth = slots->level_count;

    while (depth > 0 && slots->group_counts[depth - 1] == slots->count)
        depth--;
    levels->count = depth > 0 ? depth : 1;

    HT_TRY(HT_ALLOC(levels->colors, (levels->count + 1) * size));
    for (int level = 0; level <= levels->count; level++) {
        int inward = level < depth ? depth - 1 - level : slots->host_levels - 1;

        for (int rank = 0; inward >= 0 && rank < slots->count; rank++)
            levels->colors[level * size + rank] = ht_slots_path(slots, rank)[inward];
        if (level < levels->count)
            snprintf(levels->names[level], HT_LEVEL_NAME_SIZE, "%s",
                     depth > 0 ? slots->names[inward] : "machine");
    }
    return HIERTOPO_SUCCESS;
}

static int color_by_survey(const struct ht_survey *survey, int flags, struct levels *levels)
{
    if (flags & HT_SURVEY_JOB)
        HT_TRY(ht_survey_slots(survey, &levels->slots));
    if (levels->count > 1 || levels->hints[0].rule != HT_RULE_AUTO)
        return color_by_hints(survey, levels);
    return ht_agree(survey->comm,
                    levels->slots ? take_slot_levels(levels->slots, levels) : HIERTOPO_SUCCESS);
}

static int color(const struct ht_comm *comm, struct levels *levels)
{
    struct ht_survey survey;
    int flags = 0;

    for (int level = 0; level <= levels->count; level++)
        flags |= ht_hint_survey_flags(&levels->hints[level]);

    int status = ht_survey_open(comm, flags, &survey);
    if (status == HIERTOPO_SUCCESS)
        status = color_by_survey(&survey, flags, levels);
    ht_survey_close(&survey);
    return status;
}

static int build(const struct ht_comm *comm, const struct levels *levels,
                 struct ht_grouping **grouping)
{
    HT_TRY(ht_grouping_build(comm->size, levels->count, levels->colors, grouping));
    if ((*grouping)->bytes > INT_MAX)
        return ht_fail(HIERTOPO_ERR_LIMIT, "a hierarchy of %d ranks is too irregular", comm->size);
    for (int level = 0; level < levels->count; level++)
        memcpy((*grouping)->levels[level].name, levels->names[level], HT_LEVEL_NAME_SIZE);
    if (levels->slots)
        ht_grouping_take_links(levels->slots->links, *grouping);
    else
        ht_grouping_take_options(&comm->options, *grouping);
    return ht_grouping_find_hosts(*grouping,
                                  levels->colors + (size_t)levels->count * (size_t)comm->size);
}

static int share(const struct ht_comm *comm, struct ht_grouping **grouping)
{
    int bytes = *grouping ? (int)(*grouping)->bytes : 0;
    void *block = *grouping;

    int status = ht_broadcast(comm, comm->mpi, 1, &block, &bytes);
    *grouping = block;
    return status;
}

static void free_levels(struct levels *levels)
{
    free(levels->text);
    free(levels->hints);
    free(levels->colors);
    hiertopo_slots_free(levels->slots);
}

int ht_levels_resolve(const struct ht_comm *comm, const char *text, struct ht_grouping **grouping)
{
    HT_AUTO(free_levels) struct levels levels = {0};
    struct ht_argument count = {&levels.count, sizeof levels.count, .compare = compare_counts};
    struct ht_argument hints[HT_MAX_HIER_LEVELS];

    *grouping = NULL;
    HT_TRY(ht_agree_on_arguments(comm, parse(text ? text : "machine", &levels), &count, 1));
    for (int level = 0; level < levels.count; level++)
        hints[level] = ht_hint_argument(&levels.hints[level]);
    HT_TRY(ht_agree_on_arguments(comm, HIERTOPO_SUCCESS, hints, levels.count));
    HT_TRY(color(comm, &levels));
    HT_TRY(ht_agree(comm, comm->rank == 0 ? build(comm, &levels, grouping) : HIERTOPO_SUCCESS));
    return share(comm, grouping);
}

static int build_on(const struct ht_comm *comm, const hiertopo_machine *machine,
                    struct ht_grouping **grouping)
{
    HT_AUTO(free_levels) struct levels levels = {0};

    HT_TRY(hiertopo_machine_slots(machine, &levels.slots));
    HT_TRY(take_slot_levels(levels.slots, &levels));
    return build(comm, &levels, grouping);
}

int ht_levels_of_machine(const struct ht_comm *comm, const hiertopo_machine *machine,
                         struct ht_grouping **grouping)
{
    *grouping = NULL;
    HT_TRY(ht_agree_with_root(comm, comm->mpi,
                              machine ? build_on(comm, machine, grouping) : HIERTOPO_SUCCESS));
    return share(comm, grouping);
}
