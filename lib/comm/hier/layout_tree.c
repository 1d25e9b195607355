/* The tree over a hierarchy: within each group, a k-nomial tree on the heads of its parts. */
#include "base/alloc.h"
#include "comm/hier/layout.h"
#include "tree/tree.h"

struct shape {
    const struct ht_layout *layout;
    int radix;
    int root; /* its virtual rank */
};

/* One group's parts. Their positions count from the part that holds the group's head. */
struct family {
    int level;
    struct ht_range parts;
    int head;
};

static struct shape shape_of(const hiertopo_tree *tree)
{
    return (struct shape){tree->context, tree->radix, ht_layout_vrank(tree->context, tree->root)};
}

static int head_of(const struct shape *shape, int level, int group)
{
    if (ht_layout_group(shape->layout, level, shape->root) == group)
        return shape->root;
    return ht_layout_members(shape->layout, level, group).first;
}

static struct family family_of(const struct shape *shape, int level, int group)
{
    return (struct family){
        .level = level,
        .parts = ht_layout_parts(shape->layout, level, group),
        .head = ht_layout_part_index(shape->layout, level, head_of(shape, level, group)),
    };
}

static int part_at(const struct family *family, int position)
{
    return family->parts.first + ht_rank_from(family->head, family->parts.count, position);
}

static int rank_at(const struct shape *shape, const struct family *family, int position)
{
    return ht_layout_rank(shape->layout,
                          head_of(shape, family->level - 1, part_at(family, position)));
}

/* The family around a virtual rank at a level; yields the position of its part. */
static int locate(const struct shape *shape, int level, int vrank, struct family *family)
{
    *family = family_of(shape, level, ht_layout_group(shape->layout, level, vrank));
    return ht_position_from(family->head, family->parts.count,
                            ht_layout_part_index(shape->layout, level, vrank));
}

/* The outermost level at which a virtual rank is the head of its part. */
static int reach_of(const struct shape *shape, int vrank)
{
    struct family family;
    int level = 0;

    while (level < shape->layout->level_count && locate(shape, level, vrank, &family) == 0)
        level++;
    return level;
}

/* How many processes in the parts before position `limit` lie `depth` below the group's head. */
static int width(const struct shape *shape, const struct family *family, int limit, int depth)
{
    int count = 0;

    if (family->level == 0)
        return ht_knomial_width(limit, shape->radix, depth);
    for (int position = 0; position < limit; position++) {
        struct family inner = family_of(shape, family->level - 1, part_at(family, position));
        int left = depth - ht_knomial_depth(shape->radix, position);

        count += left >= 0 ? width(shape, &inner, inner.parts.count, left) : 0;
    }
    return count;
}

static struct ht_tree_node describe(const hiertopo_tree *tree)
{
    struct shape shape = shape_of(tree);
    int vrank = ht_layout_vrank(shape.layout, tree->rank);
    int reach = reach_of(&shape, vrank);
    struct ht_tree_node node = {0};
    struct family family;

    for (int level = 0; level <= shape.layout->level_count; level++) {
        int position = locate(&shape, level, vrank, &family);
        struct ht_tree_node here = ht_knomial_node(family.parts.count, shape.radix, position);

        node.depth += here.depth;
        node.depth_rank += width(&shape, &family, position, node.depth);
        if (level <= reach)
            node.child_count += here.child_count;
        for (int below = 0; level == reach && below < here.subtree_size; below++) {
            int part = part_at(&family, position + below);
            node.subtree_size += ht_layout_members(shape.layout, level - 1, part).count;
        }
    }
    family = family_of(&shape, shape.layout->level_count, 0);
    node.depth_size = width(&shape, &family, family.parts.count, node.depth);
    return node;
}

static int parent(const hiertopo_tree *tree, int rank)
{
    struct shape shape = shape_of(tree);
    int vrank = ht_layout_vrank(shape.layout, rank);
    struct family family;
    int position = locate(&shape, reach_of(&shape, vrank), vrank, &family);

    return rank_at(&shape, &family, ht_knomial_parent(shape.radix, position));
}

static int child(const hiertopo_tree *tree, int index)
{
    struct shape shape = shape_of(tree);
    int vrank = ht_layout_vrank(shape.layout, tree->rank);

    for (int level = reach_of(&shape, vrank);; level--) {
        struct family family;
        int position = locate(&shape, level, vrank, &family);
        int count = ht_knomial_node(family.parts.count, shape.radix, position).child_count;

        if (index < count)
            return rank_at(&shape, &family,
                           ht_knomial_child(family.parts.count, shape.radix, position, index));
        index -= count;
    }
}

int ht_layout_tree(const struct ht_layout *layout, int radix, int root, int rank,
                   hiertopo_tree **tree)
{
    static const struct ht_tree_kind kind = {describe, parent, child, .exchanges_by_depth = false};
    void *copy = ht_copy(layout, 1, layout->bytes);

    return copy ? ht_tree_create(&kind, copy, layout->size, radix, root, rank, tree)
                : HIERTOPO_ERR_NOMEM;
}
