/* The k-nomial tree. A position's depth is the number of its non-zero digits. */
#include "tree/tree.h"

#include <stddef.h>

/* The place value of the lowest non-zero digit. */
static int lowest_place(int radix, int position)
{
    int place = 1;

    while (position / place % radix == 0)
        place *= radix;
    return place;
}

static int subtree_size(int size, int radix, int position)
{
    return position == 0 ? size : (int)ht_lesser(lowest_place(radix, position), size - position);
}

/* How many numbers of that many digits have `non_zero` digits other than 0. */
static int64_t count_numbers(int digits, int radix, int non_zero)
{
    int64_t count = non_zero >= 0 && non_zero <= digits;

    for (int chosen = 0; count > 0 && chosen < non_zero; chosen++)
        count = count * (digits - chosen) / (chosen + 1) * (radix - 1);
    return count;
}

int ht_knomial_depth(int radix, int position)
{
    int depth = 0;

    for (; position > 0; position /= radix)
        depth += position % radix != 0;
    return depth;
}

/* A smaller number shares the limit's digits down to some place, and has a lower digit there. */
int ht_knomial_width(int limit, int radix, int depth)
{
    int64_t width = 0;

    for (int lower_digits = 0; limit > 0; limit /= radix, lower_digits++) {
        int digit = limit % radix;
        int left = depth - ht_knomial_depth(radix, limit / radix);

        if (digit > 0)
            width += count_numbers(lower_digits, radix, left) +
                     (digit - 1) * count_numbers(lower_digits, radix, left - 1);
    }
    return (int)width;
}

static int child_count(int size, int radix, int position)
{
    return ht_knomial_width(subtree_size(size, radix, position), radix, 1);
}

struct ht_tree_node ht_knomial_node(int size, int radix, int position)
{
    int depth = ht_knomial_depth(radix, position);

    return (struct ht_tree_node){
        .child_count = child_count(size, radix, position),
        .depth = depth,
        .depth_rank = ht_knomial_width(position, radix, depth),
        .depth_size = ht_knomial_width(size, radix, depth),
        .subtree_size = subtree_size(size, radix, position),
    };
}

int ht_knomial_parent(int radix, int position)
{
    int place = lowest_place(radix, position);

    return position - position / place % radix * place;
}

int ht_knomial_child(int size, int radix, int position, int index)
{
    int nearer = child_count(size, radix, position) - 1 - index;
    int place = 1;

    for (; nearer >= radix - 1; nearer -= radix - 1)
        place *= radix;
    return position + (nearer + 1) * place;
}

static struct ht_tree_node describe(const hiertopo_tree *tree)
{
    return ht_knomial_node(tree->size, tree->radix, ht_tree_position(tree, tree->rank));
}

static int parent(const hiertopo_tree *tree, int rank)
{
    return ht_tree_rank(tree, ht_knomial_parent(tree->radix, ht_tree_position(tree, rank)));
}

static int child(const hiertopo_tree *tree, int index)
{
    int position = ht_tree_position(tree, tree->rank);

    return ht_tree_rank(tree, ht_knomial_child(tree->size, tree->radix, position, index));
}

int hiertopo_tree_knomial(int size, int radix, int root, int rank, hiertopo_tree **tree)
{
    static const struct ht_tree_kind kind = {describe, parent, child, .exchanges_by_depth = false};

    return ht_tree_create(&kind, NULL, size, radix, root, rank, tree);
}
