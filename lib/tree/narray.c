/* The trees that number their nodes depth by depth. */
#include "tree/tree.h"

#include <stddef.h>

int ht_narray_width(int size, int radix, int depth)
{
    int64_t left = size;
    int64_t width = 1;

    for (; depth > 0 && left > 0; depth--) {
        left -= width;
        width *= radix;
    }
    return left > 0 ? (int)ht_lesser(width, left) : 0;
}

static int64_t first_child(const hiertopo_tree *tree, int64_t position)
{
    return ht_lesser(position * tree->radix + 1, tree->size);
}

static struct ht_tree_node describe(const hiertopo_tree *tree)
{
    int64_t position = ht_tree_position(tree, tree->rank);
    struct ht_tree_node node = {0};
    int64_t depth_start = 0;

    for (; first_child(tree, depth_start) <= position; node.depth++)
        depth_start = first_child(tree, depth_start);
    node.depth_rank = (int)(position - depth_start);
    node.depth_size = ht_narray_width(tree->size, tree->radix, node.depth);
    node.child_count = (int)(first_child(tree, position + 1) - first_child(tree, position));

    /* At each depth the descendants form one run. */
    for (int64_t from = position, to = position + 1; from < to; from = first_child(tree, from)) {
        node.subtree_size += (int)(to - from);
        to = first_child(tree, to);
    }
    return node;
}

static int parent(const hiertopo_tree *tree, int rank)
{
    return ht_tree_rank(tree, (ht_tree_position(tree, rank) - 1) / tree->radix);
}

static int child(const hiertopo_tree *tree, int index)
{
    return ht_tree_rank(tree, first_child(tree, ht_tree_position(tree, tree->rank)) + index);
}

int hiertopo_tree_narray(int size, int radix, int root, int rank, hiertopo_tree **tree)
{
    static const struct ht_tree_kind kind = {describe, parent, child, .exchanges_by_depth = false};

    return ht_tree_create(&kind, NULL, size, radix, root, rank, tree);
}

int hiertopo_tree_narray_knomial(int size, int radix, int root, int rank, hiertopo_tree **tree)
{
    static const struct ht_tree_kind kind = {describe, parent, child, .exchanges_by_depth = true};

    return ht_tree_create(&kind, NULL, size, radix, root, rank, tree);
}
