/* The steps that collectives take through a hierarchy, and the memory that they use. */
#include "base/alloc.h"
#include "comm/hier/hier.h"

static struct ht_stage stage_of(const hiertopo_hier *hier, int level)
{
    const struct ht_layout *layout = hier->layout;
    struct ht_stage stage = {
        .comm = level < layout->level_count ? hier->low[level] : hier->up[level - 1],
        .level = level,
        .parts = ht_layout_parts(layout, level, ht_layout_group(layout, level, hier->vrank)),
        .rank = ht_layout_part_index(layout, level, hier->vrank),
        .lanes = INT_MAX,
    };

    for (int group = 0; group < ht_layout_group_count(layout, level); group++) {
        int parts = ht_layout_parts(layout, level, group).count;
        stage.lanes = parts < stage.lanes ? parts : stage.lanes;
    }
    return stage;
}

int ht_stages_prepare(hiertopo_hier *hier)
{
    const struct ht_layout *layout = hier->layout;
    int stage_count = 0;
    int most_parts = 1;
    size_t capacity = 0;

    hier->even = true;
    for (int level = 0; level <= layout->level_count; level++) {
        bool joins =
            ht_layout_group_count(layout, level) < ht_layout_group_count(layout, level - 1);
        if (!joins && (hier->size > 1 || level > 0))
            continue;

        struct ht_stage stage = stage_of(hier, level);
        hier->stages[stage_count++] = stage;
        hier->even = hier->even && ht_layout_is_even(layout, level);
        most_parts = stage.parts.count > most_parts ? stage.parts.count : most_parts;
    }
    hier->top = &hier->stages[stage_count - 1];

    int status = HT_ALLOC(hier->counts, most_parts);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(hier->displacements, most_parts);
    /* Not zeroed, so that it takes no real memory until a collective uses it. */
    return status == HIERTOPO_SUCCESS ? HT_RESERVE(hier->scratch, capacity, HT_SCRATCH_SIZE)
                                      : status;
}
