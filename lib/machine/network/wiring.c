#include "machine/network/wiring.h"

#include "base/alloc.h"

#include <string.h>

int ht_wiring_switch(struct ht_wiring *wiring, int level, const char *name, int *number)
{
    int status = HT_RESERVE(wiring->levels, wiring->level_capacity, wiring->switches.count + 1);

    if (status == HIERTOPO_SUCCESS)
        status = ht_names_add(&wiring->switches, level, name, number);
    if (status == HIERTOPO_SUCCESS)
        wiring->levels[*number] = level;
    return status;
}

int ht_wiring_link(struct ht_wiring *wiring, int upper, int lower)
{
    int status = HT_RESERVE(wiring->links, wiring->link_capacity, wiring->link_count + 1);

    if (status == HIERTOPO_SUCCESS)
        wiring->links[wiring->link_count++] = (struct ht_link){upper, lower};
    return status;
}

int ht_wiring_rows(struct ht_wiring *wiring, int size, int row_count, int dimension_count,
                   struct ht_fabric *fabric)
{
    fabric->row_count = row_count;
    fabric->dimension_count = dimension_count;

    int status = HT_ALLOC(wiring->leaves, row_count);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(fabric->row_of, size);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(fabric->coordinates, (size_t)row_count * dimension_count);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(fabric->lengths, (size_t)row_count * dimension_count);
    return status;
}

int ht_wiring_station_rows(struct ht_wiring *wiring, const struct ht_fabric_query *query,
                           int dimension_count, struct ht_fabric *fabric)
{
    int status = ht_wiring_rows(wiring, query->size, query->station_count, dimension_count, fabric);

    for (int process = 0; status == HIERTOPO_SUCCESS && process < query->size; process++)
        fabric->row_of[process] = query->station_of[process];
    return status;
}

/* A lone ring or torus is no level of switches. */
static int count_levels(const struct ht_wiring *wiring, const struct ht_fabric *fabric)
{
    int count = 0;

    if (fabric->dimension_count > 0 && wiring->switches.count == 1)
        return 0;
    for (int i = 0; i < wiring->switches.count; i++)
        if (wiring->levels[i] >= count)
            count = wiring->levels[i] + 1;
    return count;
}

/* Disjoint sets: following `heads` from a switch leads to the one that names its group. */
static int head_of(int heads[], int member)
{
    while (heads[member] != member)
        member = heads[member] = heads[heads[member]];
    return member;
}

static void merge_level(const struct ht_wiring *wiring, int level, int heads[])
{
    const int *levels = wiring->levels;

    for (size_t i = 0; i < wiring->link_count; i++) {
        if (levels[wiring->links[i].upper] != level)
            continue;

        int a = head_of(heads, wiring->links[i].upper);
        int b = head_of(heads, wiring->links[i].lower);
        heads[a] = heads[b] = levels[a] > levels[b] || (levels[a] == levels[b] && a < b) ? a : b;
    }
}

/* Numbers the groups from 0, by their first row. `ids` is room for one a switch. */
static void record_level(const struct ht_wiring *wiring, int level, int heads[], int ids[],
                         struct ht_fabric *fabric)
{
    int count = 0;

    memset(ids, -1, (size_t)wiring->switches.count * sizeof *ids);
    for (int row = 0; row < fabric->row_count; row++) {
        size_t cell = (size_t)row * fabric->switch_levels + level;
        int head = head_of(heads, wiring->leaves[row]);

        if (ids[head] < 0)
            ids[head] = count++;
        fabric->heights[row] = wiring->levels[head] + 1;
        fabric->switches[cell] = ids[head];
        fabric->switch_names[cell] = fabric->name_text + wiring->switches.entries[head].offset;
    }
}

int ht_wiring_group(const struct ht_wiring *wiring, struct ht_fabric *fabric)
{
    int count = wiring->switches.count;
    int *heads;

    fabric->switch_levels = count_levels(wiring, fabric);
    fabric->name_text = ht_copy(wiring->switches.text, wiring->switches.text_size, 1);

    size_t cells = (size_t)fabric->row_count * fabric->switch_levels;
    if (!fabric->name_text || HT_ALLOC(fabric->switches, cells) != HIERTOPO_SUCCESS ||
        HT_ALLOC(fabric->switch_names, cells) != HIERTOPO_SUCCESS ||
        HT_ALLOC(fabric->heights, fabric->row_count) != HIERTOPO_SUCCESS ||
        HT_ALLOC(heads, 2 * (size_t)count) != HIERTOPO_SUCCESS)
        return HIERTOPO_ERR_NOMEM;

    for (int i = 0; i < count; i++)
        heads[i] = i;
    for (int level = 0; level < fabric->switch_levels; level++) {
        merge_level(wiring, level, heads);
        record_level(wiring, level, heads, heads + count, fabric);
    }
    free(heads);
    return HIERTOPO_SUCCESS;
}

void ht_wiring_free(struct ht_wiring *wiring)
{
    ht_names_free(&wiring->switches);
    free(wiring->levels);
    free(wiring->links);
    free(wiring->leaves);
    *wiring = (struct ht_wiring){0};
}
