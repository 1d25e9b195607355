/* Making and freeing a hierarchy. */
#include "comm/hier/hier.h"

#include "base/alloc.h"
#include "base/floats.h"
#include "base/log.h"
#include "comm/arguments.h"
#include "comm/copy.h"
#include "comm/info.h"

#include <stdio.h>

static void destroy(hiertopo_hier *hier)
{
    if (!hier)
        return;
    for (int level = 0; level < HT_MAX_HIER_LEVELS; level++) {
        ht_comm_release(&hier->low[level]);
        ht_comm_release(&hier->up[level]);
    }
    ht_comm_release(&hier->all);
    free(hier->grouping);
    free(hier->children);
    free(hier->counts);
    free(hier->displacements);
    free(hier->scratch);
    free(hier);
}

static int allocate(const struct ht_comm *comm, hiertopo_hier **hier)
{
    HT_TRY(HT_ALLOC(*hier, 1));
    (*hier)->all = MPI_COMM_NULL;
    for (int level = 0; level < HT_MAX_HIER_LEVELS; level++)
        (*hier)->low[level] = (*hier)->up[level] = MPI_COMM_NULL;
    (*hier)->rank = comm->rank;
    (*hier)->size = comm->size;
    (*hier)->coll = comm->options.coll;
    return HIERTOPO_SUCCESS;
}

/* `info` is NULL where no rank has one. */
static int split(const struct ht_comm *comm, const MPI_Info *info, hiertopo_hier *hier, int level,
                 bool is_up, int color)
{
    MPI_Comm whole = level > 0 ? hier->up[level - 1] : comm->user;
    MPI_Comm *part = is_up ? &hier->up[level] : &hier->low[level];
    char name[MPI_MAX_OBJECT_NAME];

    HT_TRY(ht_agree_on_made(comm, MPI_Comm_split(whole, color, hier->vrank, part), part));
    if (info)
        HT_TRY(ht_agree(comm, ht_info_pass_on(*info, part)));
    snprintf(name, sizeof name, "hiertopo %s %d (%.32s)", is_up ? "up" : "low", level,
             hier->grouping->levels[level].name);
    MPI_Comm_set_name(*part, name);
    return HIERTOPO_SUCCESS;
}

static int split_levels(const struct ht_comm *comm, const MPI_Info *info, hiertopo_hier *hier)
{
    for (int level = 0; level < hier->grouping->level_count; level++) {
        int group = ht_grouping_group(hier->grouping, level, hier->vrank);
        int lane;

        HT_TRY(split(comm, info, hier, level, false, group));
        MPI_Comm_rank(hier->low[level], &lane);
        HT_TRY(split(comm, info, hier, level, true, lane));
    }
    return HIERTOPO_SUCCESS;
}

static void explain(const hiertopo_hier *hier)
{
    const struct ht_grouping *grouping = hier->grouping;

    for (int level = 0; level < grouping->level_count; level++)
        ht_log("hierarchy level %d (%s): %d groups of %s %d", level, grouping->levels[level].name,
               ht_grouping_group_count(grouping, level),
               ht_grouping_is_even(grouping, level) ? "exactly" : "up to",
               ht_grouping_largest(grouping, level));
    if (hier->coll == HT_COLL_FLAT)
        ht_log("collectives on this hierarchy are MPI's own");
}

static int fill(const struct ht_comm *comm, const char *levels, const MPI_Info *info,
                hiertopo_hier *hier)
{
    HT_TRY(ht_levels_resolve(comm, levels, &hier->grouping));
    hier->vrank = ht_grouping_vrank(hier->grouping, hier->rank);
    /* Within one host MPI's own collectives use shared memory, which messages cannot beat. */
    if (hier->coll == HT_COLL_AUTO &&
        (hier->grouping->hosts.count == 1 || ht_grouping_is_flat(hier->grouping)))
        hier->coll = HT_COLL_FLAT;

    HT_TRY(split_levels(comm, info, hier));
    HT_TRY(ht_agree_on_made(comm, ht_comm_copy(comm->mpi, &hier->all), &hier->all));
    MPI_Comm_set_name(hier->all, "hiertopo hierarchy");
    hier->messages = hier->all;
    return hier->coll == HT_COLL_FLAT ? HIERTOPO_SUCCESS : ht_agree(comm, ht_stages_prepare(hier));
}

int ht_hier_make(const struct ht_comm *comm, const char *levels, MPI_Info info,
                 hiertopo_hier **hier)
{
    struct ht_argument any_info = {.is_absent = info == MPI_INFO_NULL};
    hiertopo_hier *made = NULL;

    int status = hier ? allocate(comm, &made)
                      : ht_fail(HIERTOPO_ERR_ARG, "the pointer for the hierarchy is NULL");
    status = ht_agree_on_arguments(comm, status, &any_info, 1);
    if (status == HIERTOPO_SUCCESS)
        status = fill(comm, levels, any_info.is_absent ? NULL : &info, made);
    if (status == HIERTOPO_SUCCESS) {
        explain(made);
        *hier = made;
    } else {
        destroy(made);
    }
    return status;
}

int hiertopo_hier_comm(MPI_Comm comm, const char *levels, MPI_Info info, hiertopo_hier **hier)
{
    HT_SHIELD_FLOATS();
    struct ht_comm ours;

    if (hier)
        *hier = NULL;

    int status = ht_comm_open(comm, info, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = ht_hier_make(&ours, levels, info, hier);
    ht_comm_close(&ours);
    return status;
}

int hiertopo_hier_free(hiertopo_hier **hier)
{
    if (!hier)
        return ht_fail(HIERTOPO_ERR_ARG, "the pointer to the hierarchy is NULL");
    if (*hier)
        HT_TRY(ht_comm_check((*hier)->all));
    destroy(*hier);
    *hier = NULL;
    return HIERTOPO_SUCCESS;
}
