/* Hierarchies of communicators that follow the machine, for any depth and any shape. */
#ifndef HIERTOPO_HIER_H
#define HIERTOPO_HIER_H

#include <hiertopo/mpi_abi.h>
#include <hiertopo/status.h>
#include <hiertopo/tree.h>

/**
 * Nested groups of processes, with two communicators for each level.
 *
 * Level 0 is the innermost. "Rank" always means a rank of the communicator that the hierarchy was
 * made from. Any thread may call the queries, which take O(log size) steps for each level at most.
 *
 * Block and round-robin placements take memory in proportion to the number of groups, and others up
 * to 24 bytes for each rank and level. A hierarchy also holds one private communicator.
 */
typedef struct hiertopo_hier hiertopo_hier;

/**
 * Build a hierarchy. Collective.
 *
 * Each hint is evaluated on `comm`. A process that a hint gives no group keeps its inner group, or
 * at level 0 is alone. A group that straddles outer groups is cut.
 *
 * @param levels     1 to 64 hints with commas between them, innermost first, and the same on all
 *                   ranks. NULL means "machine". "auto" means every level that divides the job,
 *                   or "machine" where none does.
 * @param info       Options, such as hiertopo_coll; MPI gets it for each `low` and `up`. May be
 *                   MPI_INFO_NULL.
 * @param[out] hier  Release with hiertopo_hier_free(); it may outlive `comm`. NULL on failure.
 * @retval HIERTOPO_ERR_ARG     `comm` is null or an intercommunicator, or `hier` is NULL.
 * @retval HIERTOPO_ERR_HINT    A hint is unknown or malformed, or the ranks' levels differ.
 * @retval HIERTOPO_ERR_LIMIT   There are more than 64 levels.
 * @retval HIERTOPO_ERR_OPTION  An option is unknown or has a wrong value.
 * @retval HIERTOPO_ERR_FILE    A file that describes the machine is wrong.
 * @retval HIERTOPO_ERR_NOMEM   Allocation failed.
 * @retval HIERTOPO_ERR_MPI     MPI failed, such as by running out of communicators.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_comm(MPI_Comm comm, const char *levels, MPI_Info info,
                                    hiertopo_hier **hier);

/**
 * Release a hierarchy and its communicators, before MPI_Finalize. Collective.
 *
 * @param[in,out] hier  Becomes NULL, and may be NULL already.
 * @retval HIERTOPO_ERR_ARG  The pointer itself is NULL, or MPI has ended.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_free(hiertopo_hier **hier);

/** The number of levels, at least 1; 0 for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_level_count(const hiertopo_hier *hier);

/** What a level stands for, such as "socket"; borrowed. NULL for no level. Local. @since 1.0 */
HIERTOPO_API const char *hiertopo_hier_level_name(const hiertopo_hier *hier, int level);

/**
 * The caller's communicator within its group. Local.
 *
 * At level 0 it holds the whole group. Further out it holds the members of the group that are in
 * the caller's `up` of the level before.
 *
 * @return Ordered by virtual rank, and borrowed: do not free it. MPI_COMM_NULL only if there is no
 *         such level.
 * @since 1.0
 */
HIERTOPO_API MPI_Comm hiertopo_hier_low(const hiertopo_hier *hier, int level);

/**
 * The caller's communicator across groups. Local.
 *
 * It joins the processes that have the caller's rank in each `low` up to this level. For leaders,
 * which are rank 0 in all of those, it has one process of each group. For others it has where the
 * groups are even.
 *
 * @return As hiertopo_hier_low().
 * @since 1.0
 */
HIERTOPO_API MPI_Comm hiertopo_hier_up(const hiertopo_hier *hier, int level);

/**
 * A rank's virtual rank. Local.
 *
 * @return Its position when processes are listed group by group, outermost level first, groups by
 *         their lowest rank and members by rank; HIERTOPO_NONE if there is no such rank.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_vrank(const hiertopo_hier *hier, int rank);

/** The inverse of hiertopo_hier_vrank(); HIERTOPO_NONE if there is none. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_rank(const hiertopo_hier *hier, int vrank);

/** The number of groups at a level; 0 if there is no such level. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_group_count(const hiertopo_hier *hier, int level);

/**
 * The group that holds a rank. Local.
 *
 * @return A number from 0, in the order of virtual ranks, which is also the rank of the group's
 *         leader in its `up`; HIERTOPO_NONE if there is no such level or rank.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_group(const hiertopo_hier *hier, int level, int rank);

/** The number of processes in a group; 0 if there is no such level or group. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_group_size(const hiertopo_hier *hier, int level, int group);

/** The lowest rank in a rank's group; HIERTOPO_NONE if there is none. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_leader(const hiertopo_hier *hier, int level, int rank);

/**
 * A rank's place among all the processes of its group, by virtual rank. Local.
 *
 * @return 0 for the leader; at level 0, the rank in `low`. HIERTOPO_NONE if there is no such level
 *         or rank.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_local_rank(const hiertopo_hier *hier, int level, int rank);

/** 1 if all the groups of a level have equally many processes; else 0. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_is_even(const hiertopo_hier *hier, int level);

/** 1 if each level has either one group or only single processes; else 0. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_is_flat(const hiertopo_hier *hier);

/** 1 if each virtual rank equals its rank; else 0. Local. @since 1.0 */
HIERTOPO_API int hiertopo_hier_is_ordered(const hiertopo_hier *hier);

/**
 * Build one rank's view of a tree that enters each group exactly once. Local; thread-safe.
 *
 * The root heads the groups that hold it, and leaders head the others. Within each group, the heads
 * of its inner groups form a k-nomial tree. The children of the outermost level come first.
 * hiertopo_tree_depth_rank() counts group by group, starting from the root's at each level.
 * The view takes time and memory in proportion to the number of groups.
 *
 * @param radix      At least 2.
 * @param root       The rank without a parent.
 * @param rank       Whose view to build; any rank.
 * @param[out] tree  Release with hiertopo_tree_free(); it may outlive `hier`. NULL on failure.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL or out of range.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_hier_tree(const hiertopo_hier *hier, int radix, int root, int rank,
                                    hiertopo_tree **tree);

#endif
