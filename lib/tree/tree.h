/* What the kinds of tree share. */
#ifndef HT_TREE_TREE_H
#define HT_TREE_TREE_H

#include "base/integers.h"

#include <hiertopo/tree.h>
#include <stdbool.h>
#include <stdint.h>

/* Where one node stands. */
struct ht_tree_node {
    int child_count;
    int depth;
    int depth_rank;
    int depth_size;
    int subtree_size;
};

struct ht_tree_kind {
    struct ht_tree_node (*describe)(const hiertopo_tree *tree);
    int (*parent)(const hiertopo_tree *tree, int rank); /* of any rank but the root */
    int (*child)(const hiertopo_tree *tree, int index); /* which exists */
    bool exchanges_by_depth;                            /* each depth must be a run of positions */
};

struct hiertopo_tree {
    const struct ht_tree_kind *kind;
    int size;
    int radix;
    int root;
    int rank;
    void *context; /* the kind's own, or NULL; freed with the tree */
    struct ht_tree_node node;
};

/* Checks the arguments and builds a view. It takes over the context, also on failure. */
int ht_tree_create(const struct ht_tree_kind *kind, void *context, int size, int radix, int root,
                   int rank, hiertopo_tree **tree);

/* (rank - root) mod size, and its inverse. */
static inline int ht_position_from(int root, int size, int rank)
{
    return rank >= root ? rank - root : rank + (size - root);
}

static inline int ht_rank_from(int root, int size, int position)
{
    return position < size - root ? position + root : position - (size - root);
}

static inline int ht_tree_position(const hiertopo_tree *tree, int rank)
{
    return ht_position_from(tree->root, tree->size, rank);
}

static inline int ht_tree_rank(const hiertopo_tree *tree, int64_t position)
{
    return ht_rank_from(tree->root, tree->size, (int)position);
}

/* The nodes at a depth of a tree that fills each depth before it starts the next. */
int ht_narray_width(int size, int radix, int depth);

/* The k-nomial tree on positions, from which trees over hierarchies are made too. */
struct ht_tree_node ht_knomial_node(int size, int radix, int position);
int ht_knomial_parent(int radix, int position);
int ht_knomial_child(int size, int radix, int position, int index);
int ht_knomial_depth(int radix, int position);

/* How many positions below `limit` have that depth, which may be negative. */
int ht_knomial_width(int limit, int radix, int depth);

#endif
