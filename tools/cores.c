#include "cores.h"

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

int ht_cores_list(const struct ht_node *node, struct ht_cores *cores)
{
    struct ht_cpu *cpus = ht_copy(node->cpus, (size_t)node->cpu_count, sizeof *cpus);

    *cores = (struct ht_cores){.cpu_count = node->cpu_count};
    if (!cpus || HT_ALLOC(cores->cpus, node->cpu_count) ||
        HT_ALLOC(cores->start, node->cpu_count + 1)) {
        free(cpus);
        return HIERTOPO_ERR_NOMEM;
    }

    qsort(cpus, (size_t)node->cpu_count, sizeof *cpus, compare_cpus);
    for (int i = 0; i < node->cpu_count; i++) {
        cores->cpus[i] = cpus[i].number;
        cores->count += i == 0 || !share_a_core(&cpus[i - 1], &cpus[i]);
        cores->start[cores->count] = i + 1;
    }
    free(cpus);
    return HIERTOPO_SUCCESS;
}

void ht_cores_free(struct ht_cores *cores)
{
    free(cores->cpus);
    free(cores->start);
    *cores = (struct ht_cores){0};
}
