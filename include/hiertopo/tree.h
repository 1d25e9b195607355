/* Communication trees, as one rank sees them. Arithmetic only: needs no MPI. */
#ifndef HIERTOPO_TREE_H
#define HIERTOPO_TREE_H

#include <hiertopo/status.h>

/**
 * One rank's view of a tree; constant once made, so any thread may query it.
 *
 * The shapes are defined on positions, v = (rank - root) mod size. Arguments and results are ranks.
 * A view of these four kinds takes constant memory, whatever the size and the radix.
 */
typedef struct hiertopo_tree hiertopo_tree;

/**
 * Build a view of the tree in which the parent of v is (v - 1) / radix. Local; thread-safe.
 *
 * @param size       Number of ranks, at least 1.
 * @param radix      At least 2.
 * @param root       The rank without a parent, in [0, size).
 * @param rank       Whose view to build, in [0, size).
 * @param[out] tree  Release with hiertopo_tree_free(). NULL on failure.
 * @retval HIERTOPO_ERR_ARG    An argument is NULL or out of range.
 * @retval HIERTOPO_ERR_NOMEM  Allocation failed.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_narray(int size, int radix, int root, int rank,
                                      hiertopo_tree **tree);

/**
 * Build a view of a tree whose subtrees are runs of positions. Local; thread-safe.
 *
 * A node's descendants form at most `radix` runs of near-equal length, the longer first, each
 * headed by a child. Arguments and errors are those of hiertopo_tree_narray().
 *
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_narray_contiguous(int size, int radix, int root, int rank,
                                                 hiertopo_tree **tree);

/**
 * Build a view of a k-nomial tree; radix 2 gives a binomial one. Local; thread-safe.
 *
 * The parent of v is v with its lowest non-zero digit in base `radix` cleared. The farthest
 * children come first. Arguments and errors are those of hiertopo_tree_narray().
 *
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_knomial(int size, int radix, int root, int rank,
                                       hiertopo_tree **tree);

/**
 * As hiertopo_tree_narray(), but the exchange runs among the ranks of each depth, and not among
 * all. Local; thread-safe.
 *
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_narray_knomial(int size, int radix, int root, int rank,
                                              hiertopo_tree **tree);

/** Release a view; NULL is allowed. Local. @since 1.0 */
HIERTOPO_API void hiertopo_tree_free(hiertopo_tree *tree);

/** The parent; HIERTOPO_NONE for the root and for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_parent(const hiertopo_tree *tree);

/** The number of children; 0 for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_child_count(const hiertopo_tree *tree);

/** A child, counted from 0; HIERTOPO_NONE if there is no such child. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_child(const hiertopo_tree *tree, int index);

/** Where a rank stands in its tree. */
enum hiertopo_role {
    HIERTOPO_ROLE_ROOT = 0, /**< It has no parent, and perhaps no child either. */
    HIERTOPO_ROLE_INTERIOR = 1,
    HIERTOPO_ROLE_LEAF = 2
};

/** A hiertopo_role; HIERTOPO_NONE for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_role(const hiertopo_tree *tree);

/** The number of edges up to the root; HIERTOPO_NONE for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_depth(const hiertopo_tree *tree);

/** How many ranks of this depth have a lower position; HIERTOPO_NONE for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_depth_rank(const hiertopo_tree *tree);

/** How many ranks exist at this depth; 0 for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_depth_size(const hiertopo_tree *tree);

/** The number of descendants, plus 1 for the rank itself; 0 for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_subtree_size(const hiertopo_tree *tree);

/**
 * List the parents of the whole tree that a view belongs to. Local.
 *
 * @param[out] parents  One for each rank; HIERTOPO_NONE for the root.
 * @retval HIERTOPO_ERR_ARG  An argument is NULL.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_parents(const hiertopo_tree *tree, int parents[]);

/**
 * The number of rounds that this rank plays in the recursive k-nomial exchange. Local.
 *
 * The exchange runs among all ranks, or in a narray_knomial tree among those of one depth. Taken by
 * position, the first radix^rounds of them play, and the others are extra. An extra rank gives its
 * data to its proxy before the rounds, and gets the result from it afterwards. In round k, a rank's
 * peers are those whose positions differ from its own only in digit k. With fewer members than the
 * radix there are no rounds, and the first member is the proxy of all.
 *
 * @return 0 for an extra rank, and for NULL.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_round_count(const hiertopo_tree *tree);

/**
 * A peer in a round of the exchange. Local.
 *
 * @param round  In [0, hiertopo_tree_round_count()).
 * @param index  In [0, radix - 1).
 * @return HIERTOPO_NONE if there is no such round or peer.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_peer(const hiertopo_tree *tree, int round, int index);

/** The proxy of an extra rank; HIERTOPO_NONE for any other, and for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_proxy(const hiertopo_tree *tree);

/** How many extra ranks have this proxy: less than the radix; 0 for NULL. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_extra_count(const hiertopo_tree *tree);

/** One of those, counted from 0; HIERTOPO_NONE if there is no such rank. Local. @since 1.0 */
HIERTOPO_API int hiertopo_tree_extra(const hiertopo_tree *tree, int index);

/**
 * Round a size up to a power of the radix. Local; thread-safe.
 *
 * @param size              At least 1.
 * @param radix             At least 2.
 * @param[out] power        The least radix^k that is at least `size`; 0 on failure. May be NULL.
 * @param[out] level_count  That k; 0 on failure. May be NULL.
 * @retval HIERTOPO_ERR_ARG    An argument is out of range.
 * @retval HIERTOPO_ERR_LIMIT  The power is more than INT_MAX.
 * @since 1.0
 */
HIERTOPO_API int hiertopo_tree_round_up(int size, int radix, int *power, int *level_count);

#endif
