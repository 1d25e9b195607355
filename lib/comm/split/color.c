#include "comm/split/color.h"

#include "base/alloc.h"
#include "comm/gather.h"
#include "comm/split/filesystem.h"
#include "machine/hints/verdicts.h"

static int compare_hints(const struct ht_argument *mine, int rank, const void *first,
                         int first_rank)
{
    char name[HT_HINT_NAME_SIZE];
    char other[HT_HINT_NAME_SIZE];

    (void)rank;
    if (ht_hint_equal(mine->value, first))
        return HIERTOPO_SUCCESS;
    return ht_fail(HIERTOPO_ERR_HINT, "hint '%s' differs from rank %d's '%s'",
                   ht_hint_name(mine->value, name, sizeof name), first_rank,
                   ht_hint_name(first, other, sizeof other));
}

struct ht_argument ht_hint_argument(struct ht_hint *hint)
{
    return (struct ht_argument){hint, sizeof *hint, hint->rule == HT_RULE_NONE,
                                .compare = compare_hints};
}

/* Collective over the host or the job, whose root completes the verdicts: by `keys` if it has
 * those. */
static int color(const struct ht_survey *survey, const struct ht_hint *hint, const int keys[],
                 struct ht_verdict *verdict)
{
    const struct ht_survey_part *part =
        ht_hint_is_per_host(hint) ? ht_survey_source(survey) : &survey->job;
    HT_AUTO_FREE struct ht_verdict *all = NULL;
    int status = HIERTOPO_SUCCESS;
    int count;

    MPI_Comm_size(part->ranks, &count);
    HT_TRY(ht_agree_with_root(survey->comm, part->ranks,
                              part->machine || keys ? HT_ALLOC(all, count) : HIERTOPO_SUCCESS));
    HT_TRY_MPI(
        MPI_Gather(verdict, sizeof *all, MPI_BYTE, all, sizeof *all, MPI_BYTE, 0, part->ranks));
    if (all)
        status = keys ? ht_color_by_keys(count, 1, keys, all)
                      : ht_group_machine(hint, part->machine, all);
    /* A root that failed answers all the same. */
    HT_TRY_MPI(
        MPI_Scatter(all, sizeof *all, MPI_BYTE, verdict, sizeof *all, MPI_BYTE, 0, part->ranks));
    return status;
}

int ht_hint_color(const struct ht_survey *survey, const struct ht_hint *hint, bool left_out,
                  struct ht_verdict *verdict)
{
    const struct ht_comm *comm = survey->comm;
    HT_AUTO(ht_gathered_free) struct ht_gathered keys = {0};
    int key;

    verdict->color = HIERTOPO_NONE;
    verdict->why = left_out || hint->rule == HT_RULE_NONE ? HT_WHY_LEFT_OUT : HT_WHY_GROUPED;
    if (hint->rule != HT_RULE_FILESYSTEM)
        return color(survey, hint, NULL, verdict);

    int status = ht_filesystem_key(comm, hint->text, &key, verdict);
    HT_TRY(ht_gather_after(comm, status, comm->mpi, &key, 1, sizeof key, &keys));
    return color(survey, hint, keys.items, verdict);
}
