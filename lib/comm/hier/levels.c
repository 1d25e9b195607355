/* From a list of hints to a layout on every rank. Rank 0 alone holds a table of all ranks, and
 * only until it has sent the layout. */
#include "base/alloc.h"
#include "comm/gather.h"
#include "comm/hier/hier.h"
#include "comm/split/color.h"

#include <stdio.h>
#include <string.h>

struct levels {
    int count;
    struct ht_hint *hints;

    /* On rank 0. */
    int *colors; /* [level * size + rank] */
    char names[HT_MAX_LEVELS][HT_LEVEL_NAME_SIZE];
};

static int parse(const char *text, struct levels *levels)
{
    char *copy = NULL;

    levels->count = 1;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (++levels->count > HT_MAX_LEVELS)
            return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d levels", HT_MAX_LEVELS);

    int status = HT_ALLOC(levels->hints, levels->count);
    if (status == HIERTOPO_SUCCESS)
        status = ht_format(&copy, "%s", text);

    char *rest = copy;
    for (int level = 0; status == HIERTOPO_SUCCESS && level < levels->count; level++) {
        status = ht_hint_parse(strsep(&rest, ","), &levels->hints[level]);
        if (status != HIERTOPO_SUCCESS)
            status = ht_fail(status, "level %d: %s", level, hiertopo_last_error());
    }
    free(copy);
    return status;
}

static int agree_on_hints(const struct ht_comm *comm, const struct levels *levels)
{
    int expected = levels->count;

    int status = ht_mpi_status(MPI_Bcast(&expected, 1, MPI_INT, 0, comm->mpi));
    if (status == HIERTOPO_SUCCESS && levels->count != expected)
        status = ht_fail(HIERTOPO_ERR_HINT, "the number of levels is %d, but %d on rank 0",
                         levels->count, expected);
    status = ht_agree(comm, status);
    for (int level = 0; status == HIERTOPO_SUCCESS && level < levels->count; level++)
        status = ht_hint_agree(comm, &levels->hints[level]);
    return status;
}

static int color_by_hints(const struct ht_site *site, struct levels *levels)
{
    const struct ht_comm *comm = site->comm;
    size_t rows = comm->rank == 0 ? (size_t)comm->size : 0;

    int status = ht_agree(comm, HT_ALLOC(levels->colors, levels->count * rows));
    for (int level = 0; status == HIERTOPO_SUCCESS && level < levels->count; level++) {
        struct ht_verdict verdict;

        ht_hint_name(&levels->hints[level], levels->names[level], HT_LEVEL_NAME_SIZE);
        status = ht_hint_color(site, &levels->hints[level], false, &verdict);
        if (status == HIERTOPO_SUCCESS)
            status =
                ht_mpi_status(MPI_Gather(&verdict.color, 1, MPI_INT, levels->colors + level * rows,
                                         1, MPI_INT, 0, comm->mpi));
    }
    return status;
}

/* Where no level divides the job, the hosts either hold one rank each or are one host. */
static int take_slot_levels(const hiertopo_slots *slots, struct levels *levels)
{
    size_t size = (size_t)slots->count;
    int depth = slots->level_count;

    while (depth > 0 && slots->group_counts[depth - 1] == slots->count)
        depth--;
    levels->count = depth > 0 ? depth : 1;

    int status = HT_ALLOC(levels->colors, levels->count * size);
    for (int level = 0; status == HIERTOPO_SUCCESS && level < levels->count; level++) {
        int inward = depth - 1 - level;

        snprintf(levels->names[level], HT_LEVEL_NAME_SIZE, "%s",
                 depth > 0 ? slots->names[inward] : "machine");
        for (int rank = 0; rank < slots->count; rank++) {
            int host = slots->host_levels > 0 ? rank : 0;
            levels->colors[level * size + rank] =
                depth > 0 ? ht_slots_path(slots, rank)[inward] : host;
        }
    }
    return status;
}

static int color_by_machine(const struct ht_site *site, struct levels *levels)
{
    hiertopo_slots *slots;

    int status = ht_site_slots(site, &slots);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (slots)
        status = take_slot_levels(slots, levels);
    hiertopo_slots_free(slots);
    return ht_agree(site->comm, status);
}

static int color(const struct ht_comm *comm, struct levels *levels, bool *one_host)
{
    bool automatic = levels->count == 1 && levels->hints[0].rule == HT_RULE_AUTO;
    struct ht_site site;
    int flags = 0;

    for (int level = 0; level < levels->count; level++)
        flags |= ht_hint_site_flags(&levels->hints[level]);

    int status = ht_site_open(comm, flags, &site);
    if (status == HIERTOPO_SUCCESS) {
        *one_host = site.host_size == comm->size;
        status = automatic ? color_by_machine(&site, levels) : color_by_hints(&site, levels);
    }
    ht_site_close(&site);
    return status;
}

static int build(int size, const struct levels *levels, struct ht_layout **layout)
{
    int status = ht_layout_build(size, levels->count, levels->colors, layout);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if ((*layout)->bytes > INT_MAX)
        return ht_fail(HIERTOPO_ERR_LIMIT, "a hierarchy of %d ranks is too irregular", size);
    for (int level = 0; level < levels->count; level++)
        memcpy((*layout)->levels[level].name, levels->names[level], HT_LEVEL_NAME_SIZE);
    return HIERTOPO_SUCCESS;
}

static int share(const struct ht_comm *comm, struct ht_layout **layout)
{
    int bytes = *layout ? (int)(*layout)->bytes : 0;
    void *block = *layout;

    int status = ht_broadcast(comm, comm->mpi, 1, &block, &bytes);
    *layout = block;
    return status;
}

int ht_levels_resolve(const struct ht_comm *comm, const char *text, struct ht_layout **layout,
                      bool *one_host)
{
    struct levels levels = {0};

    *layout = NULL;

    int status = ht_agree(comm, parse(text ? text : "machine", &levels));
    if (status == HIERTOPO_SUCCESS)
        status = agree_on_hints(comm, &levels);
    if (status == HIERTOPO_SUCCESS)
        status = color(comm, &levels, one_host);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(comm, comm->rank == 0 ? build(comm->size, &levels, layout) : status);
    if (status == HIERTOPO_SUCCESS)
        status = share(comm, layout);
    free(levels.hints);
    free(levels.colors);
    return status;
}
