/* The tree whose subtrees are runs of positions. Those of one depth differ in size by 1 at most,
 * so it fills each depth before it starts the next, as a narray tree does. */
#include "tree/tree.h"

#include <stddef.h>

struct subtree {
    int head;
    int size;
};

/* A head's descendants: `longer` runs of length + 1, and then runs of `length`. */
struct runs {
    int length;
    int longer;
};

static struct runs runs_of(struct subtree subtree, int radix)
{
    return (struct runs){(subtree.size - 1) / radix, (subtree.size - 1) % radix};
}

static struct subtree branch(struct subtree subtree, int radix, int index)
{
    struct runs runs = runs_of(subtree, radix);
    int before = index * runs.length + (int)ht_lesser(index, runs.longer);

    return (struct subtree){subtree.head + 1 + before, runs.length + (index < runs.longer)};
}

/* Which branch holds a descendant. */
static int index_towards(struct subtree subtree, int radix, int position)
{
    struct runs runs = runs_of(subtree, radix);
    int offset = position - subtree.head - 1;
    int in_longer = runs.longer * (runs.length + 1);

    if (offset < in_longer || runs.length == 0)
        return offset / (runs.length + 1);
    return runs.longer + (offset - in_longer) / runs.length;
}

/* Walks down from the root, and yields the depth. */
static int find(const hiertopo_tree *tree, int position, int *parent)
{
    struct subtree at = {0, tree->size};
    int depth = 0;

    for (; at.head != position; depth++) {
        *parent = at.head;
        at = branch(at, tree->radix, index_towards(at, tree->radix, position));
    }
    return depth;
}

static struct ht_tree_node describe(const hiertopo_tree *tree)
{
    int radix = tree->radix;
    int position = ht_tree_position(tree, tree->rank);
    int above;
    struct ht_tree_node node = {.depth = find(tree, position, &above)};
    struct subtree at = {0, tree->size};

    for (int below = node.depth - 1; below >= 0; below--) {
        struct runs runs = runs_of(at, radix);
        int index = index_towards(at, radix, position);
        int longer = (int)ht_lesser(index, runs.longer);

        node.depth_rank += longer * ht_narray_width(runs.length + 1, radix, below) +
                           (index - longer) * ht_narray_width(runs.length, radix, below);
        at = branch(at, radix, index);
    }
    node.depth_size = ht_narray_width(tree->size, radix, node.depth);
    node.subtree_size = at.size;
    node.child_count = (int)ht_lesser(radix, at.size - 1);
    return node;
}

static int parent(const hiertopo_tree *tree, int rank)
{
    int above = 0;

    find(tree, ht_tree_position(tree, rank), &above);
    return ht_tree_rank(tree, above);
}

static int child(const hiertopo_tree *tree, int index)
{
    struct subtree mine = {ht_tree_position(tree, tree->rank), tree->node.subtree_size};

    return ht_tree_rank(tree, branch(mine, tree->radix, index).head);
}

int hiertopo_tree_narray_contiguous(int size, int radix, int root, int rank, hiertopo_tree **tree)
{
    static const struct ht_tree_kind kind = {describe, parent, child, .exchanges_by_depth = false};

    return ht_tree_create(&kind, NULL, size, radix, root, rank, tree);
}
