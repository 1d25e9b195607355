/* The public queries: each checks its arguments and asks the layout. */
#include "comm/hier/hier.h"

static bool has_level(const hiertopo_hier *hier, int level)
{
    return level >= 0 && level < hiertopo_hier_level_count(hier);
}

static bool has_rank(const hiertopo_hier *hier, int rank)
{
    return hier && rank >= 0 && rank < hier->size;
}

int hiertopo_hier_level_count(const hiertopo_hier *hier)
{
    return hier ? hier->layout->level_count : 0;
}

const char *hiertopo_hier_level_name(const hiertopo_hier *hier, int level)
{
    return has_level(hier, level) ? hier->layout->levels[level].name : NULL;
}

MPI_Comm hiertopo_hier_low(const hiertopo_hier *hier, int level)
{
    return has_level(hier, level) ? hier->low[level] : MPI_COMM_NULL;
}

MPI_Comm hiertopo_hier_up(const hiertopo_hier *hier, int level)
{
    return has_level(hier, level) ? hier->up[level] : MPI_COMM_NULL;
}

int hiertopo_hier_vrank(const hiertopo_hier *hier, int rank)
{
    return has_rank(hier, rank) ? ht_layout_vrank(hier->layout, rank) : HIERTOPO_NONE;
}

int hiertopo_hier_rank(const hiertopo_hier *hier, int vrank)
{
    return has_rank(hier, vrank) ? ht_layout_rank(hier->layout, vrank) : HIERTOPO_NONE;
}

int hiertopo_hier_group_count(const hiertopo_hier *hier, int level)
{
    return has_level(hier, level) ? ht_layout_group_count(hier->layout, level) : 0;
}

int hiertopo_hier_group(const hiertopo_hier *hier, int level, int rank)
{
    if (!has_level(hier, level) || !has_rank(hier, rank))
        return HIERTOPO_NONE;
    return ht_layout_group(hier->layout, level, ht_layout_vrank(hier->layout, rank));
}

int hiertopo_hier_group_size(const hiertopo_hier *hier, int level, int group)
{
    if (group < 0 || group >= hiertopo_hier_group_count(hier, level))
        return 0;
    return ht_layout_members(hier->layout, level, group).count;
}

static int leaders_vrank(const hiertopo_hier *hier, int level, int rank)
{
    int group = hiertopo_hier_group(hier, level, rank);

    return group != HIERTOPO_NONE ? ht_layout_members(hier->layout, level, group).first : group;
}

int hiertopo_hier_leader(const hiertopo_hier *hier, int level, int rank)
{
    return hiertopo_hier_rank(hier, leaders_vrank(hier, level, rank));
}

int hiertopo_hier_local_rank(const hiertopo_hier *hier, int level, int rank)
{
    int first = leaders_vrank(hier, level, rank);

    return first != HIERTOPO_NONE ? hiertopo_hier_vrank(hier, rank) - first : first;
}

int hiertopo_hier_is_even(const hiertopo_hier *hier, int level)
{
    return has_level(hier, level) && ht_layout_is_even(hier->layout, level);
}

int hiertopo_hier_is_flat(const hiertopo_hier *hier)
{
    return hier && ht_layout_is_flat(hier->layout);
}

int hiertopo_hier_is_ordered(const hiertopo_hier *hier)
{
    return hier && ht_layout_is_ordered(hier->layout);
}

int hiertopo_hier_tree(const hiertopo_hier *hier, int radix, int root, int rank,
                       hiertopo_tree **tree)
{
    if (tree)
        *tree = NULL;
    if (!hier)
        return ht_fail(HIERTOPO_ERR_ARG, "the hierarchy is NULL");
    return ht_layout_tree(hier->layout, radix, root, rank, tree);
}
