#include "launch/layout/cores.h"

#include "base/alloc.h"

static int compare_cpus(const void *left, const void *right)
{
    const struct ht_cpu *a = left;
    const struct ht_cpu *b = right;

    if (a->package_index != b->package_index)
        return a->package_index - b->package_index;
    return a->core_index != b->core_index ? a->core_index - b->core_index : a->number - b->number;
}

static bool share_a_core(const struct ht_cpu *a, const struct ht_cpu *b)
{
    return a->core_index >= 0 && a->objects.ids[HT_CORE] == b->objects.ids[HT_CORE];
}

int ht_cores_list(const struct ht_node *node, const struct ht_cpuset *allowed,
                  struct ht_cores *cores)
{
    *cores = (struct ht_cores){0};
    HT_TRY(HT_ALLOC(cores->cpus, node->cpu_count));
    HT_TRY(HT_ALLOC(cores->start, node->cpu_count + 1));
    for (int i = 0; i < node->cpu_count; i++)
        if (ht_cpuset_has(allowed, node->cpus[i].number))
            cores->cpus[cores->cpu_count++] = node->cpus[i];

    qsort(cores->cpus, (size_t)cores->cpu_count, sizeof *cores->cpus, compare_cpus);
    for (int i = 0; i < cores->cpu_count; i++) {
        cores->count += i == 0 || !share_a_core(&cores->cpus[i - 1], &cores->cpus[i]);
        cores->start[cores->count] = i + 1;
    }
    return HIERTOPO_SUCCESS;
}

void ht_cores_free(struct ht_cores *cores)
{
    free(cores->cpus);
    free(cores->start);
    *cores = (struct ht_cores){0};
}

static int object_of(const struct ht_cores *cores, int core, enum ht_kind kind)
{
    return cores->cpus[cores->start[core]].objects.ids[kind];
}

/* borders[c] becomes the number of cores in the largest object that starts or ends before core c.
 * A package's border counts as the whole node's. */
static void measure_borders(const struct ht_cores *cores, int borders[])
{
    for (enum ht_kind kind = HT_PACKAGE; kind < HT_CORE; kind++) {
        for (int first = 0, end = 0; first < cores->count; first = end) {
            while (end < cores->count &&
                   object_of(cores, end, kind) == object_of(cores, first, kind))
                end++;

            int size = kind == HT_PACKAGE ? cores->count : end - first;
            borders[first] = size > borders[first] ? size : borders[first];
            borders[end] = size > borders[end] ? size : borders[end];
        }
    }
}

/* Lists the first cores of the blocks that cross no border of an object of `size` cores or more. */
static int list_blocks(const struct ht_cores *cores, const int borders[], int size, int width,
                       int blocks[])
{
    int count = 0;

    for (int first = 0, end = 1; end <= cores->count; end++) {
        if (end - first == width)
            blocks[count++] = first;
        if (end - first == width || borders[end] >= size)
            first = end;
    }
    return count;
}

static void spread(const struct ht_cores *cores, int width, int count, int borders[], int blocks[],
                   struct ht_share shares[])
{
    int block_count = 0;

    /* Where the ranks do not all fit, the borders of the smallest objects are given up first. */
    measure_borders(cores, borders);
    for (int size = width; block_count < count && size <= cores->count; size++)
        block_count = list_blocks(cores, borders, size, width, blocks);

    for (int64_t i = 0; i < count; i++) {
        int core = block_count >= count ? blocks[i * block_count / count]
                                        : (int)(i * cores->count / count);

        shares[i] = (struct ht_share){cores->start[core], cores->start[core + width]};
    }
}

int ht_cores_spread(const struct ht_cores *cores, int width, int count, struct ht_share shares[])
{
    int *work;

    if (cores->count == 0 || (count > cores->count && count <= cores->cpu_count)) {
        for (int64_t i = 0; i < count; i++) {
            int cpu = (int)(i * cores->cpu_count / count);
            shares[i] = (struct ht_share){cpu, cpu + (cores->count > 0)};
        }
        return HIERTOPO_SUCCESS;
    }
    HT_TRY(HT_ALLOC(work, 2 * cores->count + 1));
    spread(cores, width, count, work + cores->count, work, shares);
    free(work);
    return HIERTOPO_SUCCESS;
}
