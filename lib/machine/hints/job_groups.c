/* The hints that need the whole job. */
#include "base/alloc.h"
#include "base/log.h"
#include "machine/hints/verdicts.h"

#include <string.h>

static int switch_of(const struct ht_fabric *fabric, int rank, int level)
{
    return fabric->switches[(size_t)fabric->row_of[rank] * (size_t)fabric->switch_levels + level];
}

/* Which torus, and where on it but for one dimension. */
static void line_keys(const struct ht_fabric *fabric, int rank, int along, int keys[])
{
    size_t count = (size_t)fabric->dimension_count;

    memcpy(keys, fabric->coordinates + (size_t)fabric->row_of[rank] * count, count * sizeof *keys);
    keys[along] = fabric->switch_levels ? switch_of(fabric, rank, 0) : 0;
}

/* What names a rank's part of a level; negative where it has none. An object is named within its
 * host. */
static int part_of(const struct ht_job *job, const struct ht_hint *level, int rank)
{
    if (level->rule == HT_RULE_SWITCH)
        return switch_of(&job->fabric, rank, (int)level->number - 1);
    if (level->rule == HT_RULE_HOST)
        return job->places[rank].host;
    return job->places[rank].objects.ids[level->number];
}

static bool divides(const struct ht_job *job, const struct ht_hint *level,
                    const struct ht_verdict verdicts[])
{
    int seen = HT_ABSENT;

    for (int rank = 0; rank < job->size; rank++) {
        int part = part_of(job, level, rank);
        if (verdicts[rank].why || part < 0)
            continue;
        if (seen >= 0 && part != seen)
            return true;
        seen = part;
    }
    return false;
}

static int widest(const struct ht_job *job, int kind, const struct ht_verdict verdicts[])
{
    int width = 0;

    for (int rank = 0; rank < job->size; rank++)
        if (!verdicts[rank].why && job->places[rank].objects.widths[kind] > width)
            width = job->places[rank].objects.widths[kind];
    return width;
}

/* Within a host the levels go by size, since NUMA nodes may lie above or below caches. */
static bool find_dividing_level(const struct ht_job *job, const struct ht_verdict verdicts[],
                                struct ht_hint *level)
{
    *level = (struct ht_hint){.rule = HT_RULE_SWITCH};
    for (level->number = job->fabric.switch_levels; level->number > 0; level->number--)
        if (divides(job, level, verdicts))
            return true;
    level->rule = HT_RULE_HOST;
    if (divides(job, level, verdicts))
        return true;

    int best = HT_ABSENT;
    level->rule = HT_RULE_OBJECT;
    for (int kind = HT_PACKAGE; kind <= HT_PU; kind++) {
        level->number = kind;
        if (divides(job, level, verdicts) &&
            (best == HT_ABSENT || widest(job, kind, verdicts) > widest(job, best, verdicts)))
            best = kind;
    }
    level->number = best;
    return best != HT_ABSENT;
}

static void level_keys(const struct ht_job *job, const struct ht_hint *level, int keys[],
                       struct ht_verdict verdicts[])
{
    for (int rank = 0; rank < job->size; rank++)
        keys[rank] = level->rule == HT_RULE_OBJECT
                         ? ht_object_key(&job->places[rank], level->number, &verdicts[rank])
                         : part_of(job, level, rank);
}

static void auto_keys(const struct ht_job *job, int keys[], struct ht_verdict verdicts[])
{
    struct ht_hint level;
    char name[32];

    if (!find_dividing_level(job, verdicts, &level)) {
        ht_deny_all(job->size, verdicts, HT_WHY_UNDIVIDED);
        return;
    }
    ht_log("auto: the outermost level that divides is %s", ht_hint_name(&level, name, sizeof name));
    level_keys(job, &level, keys, verdicts);
}

static void switch_keys(const struct ht_hint *hint, const struct ht_job *job, int keys[],
                        struct ht_verdict verdicts[])
{
    const struct ht_fabric *fabric = &job->fabric;

    for (int rank = 0; rank < job->size; rank++) {
        if (fabric->row_count > 0 && hint->number <= fabric->heights[fabric->row_of[rank]])
            keys[rank] = part_of(job, hint, rank);
        else
            ht_deny(&verdicts[rank], HT_WHY_NO_SWITCH);
    }
}

static void torus_keys(const struct ht_hint *hint, const struct ht_job *job, int keys[],
                       struct ht_verdict verdicts[])
{
    const struct ht_fabric *fabric = &job->fabric;
    size_t width = (size_t)fabric->dimension_count;

    for (int rank = 0; rank < job->size; rank++) {
        if (hint->number < fabric->dimension_count &&
            fabric->lengths[(size_t)fabric->row_of[rank] * width + (size_t)hint->number] > 0)
            line_keys(fabric, rank, (int)hint->number, keys + (size_t)rank * width);
        else
            ht_deny(&verdicts[rank], HT_WHY_NO_DIMENSION);
    }
}

int ht_group_job(const struct ht_hint *hint, const struct ht_job *job,
                 const struct ht_options *options, struct ht_verdict verdicts[])
{
    int width = hint->rule == HT_RULE_TORUS ? job->fabric.dimension_count : 1;
    int *keys;

    int status = HT_ALLOC(keys, (size_t)job->size * (size_t)width);
    if (status != HIERTOPO_SUCCESS)
        return status;

    if (hint->rule == HT_RULE_AUTO)
        auto_keys(job, keys, verdicts);
    else if (hint->rule == HT_RULE_SWITCH)
        switch_keys(hint, job, keys, verdicts);
    else if (hint->rule == HT_RULE_TORUS)
        torus_keys(hint, job, keys, verdicts);
    else
        status = ht_pack_keys(hint, job, options, keys, verdicts);

    if (status == HIERTOPO_SUCCESS)
        status = ht_color_by_keys(job->size, width, keys, verdicts);
    free(keys);
    return status;
}
