/* Questions to a node. */
#include "machine/node.h"

#include "base/alloc.h"
#include "base/integers.h"

#include <string.h>

void ht_node_free(struct ht_node *node)
{
    free(node->cpus);
    free(node->devices);
    memset(node, 0, sizeof *node);
}

const struct ht_cpu *ht_node_cpu(const struct ht_node *node, int number)
{
    if (node->cpu_count == 0)
        return NULL;
    return bsearch(&number, node->cpus, (size_t)node->cpu_count, sizeof *node->cpus,
                   ht_compare_ints);
}

int ht_node_check_binding(const struct ht_node *node, const struct ht_cpuset *binding, int rank)
{
    for (int cpu = ht_cpuset_next(binding, -1); cpu >= 0; cpu = ht_cpuset_next(binding, cpu))
        if (!ht_cpuset_has(&node->cpuset, cpu))
            return ht_fail(HIERTOPO_ERR_FILE,
                           "rank %d is bound to processor %d, which its node of %d processors "
                           "does not have",
                           rank, cpu, node->cpu_count);
    return HIERTOPO_SUCCESS;
}

bool ht_nodes_agree(const struct ht_node *a, const struct ht_node *b)
{
    for (int i = 0; i < a->cpu_count; i++) {
        const struct ht_cpu *twin = ht_node_cpu(b, a->cpus[i].number);
        if (twin && memcmp(&twin->objects, &a->cpus[i].objects, sizeof twin->objects) != 0)
            return false;
    }
    return true;
}

static void widen(struct ht_objects *objects, const struct ht_objects *more)
{
    for (int kind = 0; kind < HT_KIND_COUNT; kind++) {
        if (objects->ids[kind] != more->ids[kind])
            objects->ids[kind] = HT_STRADDLES;
        if (objects->widths[kind] == 0)
            objects->widths[kind] = more->widths[kind];
    }
}

void ht_node_locate(const struct ht_node *node, const struct ht_cpuset *cpus,
                    struct ht_objects *objects)
{
    bool first = true;

    for (int kind = 0; kind < HT_KIND_COUNT; kind++) {
        objects->ids[kind] = HT_ABSENT;
        objects->widths[kind] = 0;
    }
    for (int number = -1; (number = ht_cpuset_next(cpus, number)) >= 0;) {
        const struct ht_cpu *cpu = ht_node_cpu(node, number);
        if (!cpu)
            continue;
        if (first)
            *objects = cpu->objects;
        widen(objects, &cpu->objects);
        first = false;
    }
}
