/* Making and freeing a hierarchy. */
#include "comm/hier/hier.h"

#include "base/alloc.h"
#include "base/log.h"

#include <stdio.h>

static void destroy(hiertopo_hier *hier)
{
    if (!hier)
        return;
    for (int level = 0; level < HT_MAX_LEVELS; level++) {
        ht_comm_release(&hier->low[level]);
        ht_comm_release(&hier->up[level]);
    }
    ht_comm_release(&hier->all);
    free(hier->layout);
    free(hier->counts);
    free(hier->displacements);
    free(hier->scratch);
    free(hier);
}

static int allocate(const struct ht_comm *comm, hiertopo_hier **hier)
{
    int status = HT_ALLOC(*hier, 1);
    if (status != HIERTOPO_SUCCESS)
        return status;
    (*hier)->all = MPI_COMM_NULL;
    for (int level = 0; level < HT_MAX_LEVELS; level++)
        (*hier)->low[level] = (*hier)->up[level] = MPI_COMM_NULL;
    (*hier)->rank = comm->rank;
    (*hier)->size = comm->size;
    (*hier)->coll = comm->options.coll;
    return HIERTOPO_SUCCESS;
}

/* What each `low` and `up` is made with. */
struct maker {
    const struct ht_comm *comm;
    const hiertopo_hier *hier;
    MPI_Info info;
    int any_info; /* on any rank */
};

static int split(const struct maker *maker, int level, const char *side, int color, MPI_Comm *part)
{
    const hiertopo_hier *hier = maker->hier;
    MPI_Comm whole = level > 0 ? hier->up[level - 1] : maker->comm->user;
    char name[MPI_MAX_OBJECT_NAME];

    int status =
        ht_agree_on_made(maker->comm, MPI_Comm_split(whole, color, hier->vrank, part), part);
    /* Not MPI_Comm_set_info, which Open MPI ignores on the result of a split. */
    if (status == HIERTOPO_SUCCESS && maker->any_info) {
        MPI_Comm plain = *part;

        status =
            ht_agree_on_made(maker->comm, MPI_Comm_dup_with_info(plain, maker->info, part), part);
        ht_comm_release(&plain);
    }
    snprintf(name, sizeof name, "hiertopo %s %d (%.32s)", side, level,
             hier->layout->levels[level].name);
    if (status == HIERTOPO_SUCCESS)
        MPI_Comm_set_name(*part, name);
    return status;
}

static int split_levels(const struct ht_comm *comm, MPI_Info info, hiertopo_hier *hier)
{
    struct maker maker = {comm, hier, info, info != MPI_INFO_NULL};

    int status =
        ht_mpi_status(MPI_Allreduce(MPI_IN_PLACE, &maker.any_info, 1, MPI_INT, MPI_MAX, comm->mpi));
    for (int level = 0; status == HIERTOPO_SUCCESS && level < hier->layout->level_count; level++) {
        int group = ht_layout_group(hier->layout, level, hier->vrank);
        int lane;

        status = split(&maker, level, "low", group, &hier->low[level]);
        if (status != HIERTOPO_SUCCESS)
            break;
        MPI_Comm_rank(hier->low[level], &lane);
        status = split(&maker, level, "up", lane, &hier->up[level]);
    }
    return status;
}

static void explain(const hiertopo_hier *hier)
{
    const struct ht_layout *layout = hier->layout;

    for (int level = 0; level < layout->level_count; level++)
        ht_log("hierarchy level %d (%s): %d groups of %s %d", level, layout->levels[level].name,
               ht_layout_group_count(layout, level),
               ht_layout_is_even(layout, level) ? "exactly" : "up to",
               ht_layout_largest(layout, level));
    if (hier->coll == HT_COLL_FLAT)
        ht_log("collectives on this hierarchy are MPI's own");
}

static int fill(const struct ht_comm *comm, const char *levels, MPI_Info info, hiertopo_hier *hier)
{
    bool one_host = false;

    int status = ht_levels_resolve(comm, levels, &hier->layout, &one_host);
    if (status != HIERTOPO_SUCCESS)
        return status;
    hier->vrank = ht_layout_vrank(hier->layout, hier->rank);
    /* Within one host MPI's own collectives use shared memory, which messages cannot beat. */
    if (hier->coll == HT_COLL_AUTO && (one_host || ht_layout_is_flat(hier->layout)))
        hier->coll = HT_COLL_FLAT;

    status = split_levels(comm, info, hier);
    if (status == HIERTOPO_SUCCESS && hier->coll != HT_COLL_FLAT)
        status = ht_agree(comm, ht_stages_prepare(hier));
    return status;
}

int hiertopo_hier_comm(MPI_Comm comm, const char *levels, MPI_Info info, hiertopo_hier **hier)
{
    hiertopo_hier *made = NULL;
    struct ht_comm ours;

    if (hier)
        *hier = NULL;

    int status = ht_comm_open(comm, info, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = ht_agree(
            &ours, hier ? allocate(&ours, &made)
                        : ht_fail(HIERTOPO_ERR_ARG, "the pointer for the hierarchy is NULL"));
    if (status == HIERTOPO_SUCCESS)
        status = fill(&ours, levels, info, made);
    if (status == HIERTOPO_SUCCESS) {
        explain(made);
        MPI_Comm_set_name(ours.mpi, "hiertopo hierarchy");
        made->all = ours.mpi;
        ours.mpi = MPI_COMM_NULL;
        *hier = made;
    } else {
        destroy(made);
    }
    ht_comm_close(&ours);
    return status;
}

int hiertopo_hier_free(hiertopo_hier **hier)
{
    if (!hier)
        return ht_fail(HIERTOPO_ERR_ARG, "the pointer to the hierarchy is NULL");

    int status = *hier ? ht_comm_check((*hier)->all) : HIERTOPO_SUCCESS;
    if (status != HIERTOPO_SUCCESS)
        return status;
    destroy(*hier);
    *hier = NULL;
    return HIERTOPO_SUCCESS;
}
