#include "machine/flatten.h"

#include "base/alloc.h"

#include <string.h>

static bool has_subtype(hwloc_obj_t object, const char *subtype)
{
    return object->subtype && strcmp(object->subtype, subtype) == 0;
}

/* NUMA nodes hang beside the tree, on the object whose processors are theirs. A GPU's memory can
 * hang there too. */
static hwloc_obj_t host_memory_at(hwloc_obj_t object, bool high_bandwidth)
{
    for (hwloc_obj_t numa = object->memory_first_child; numa; numa = numa->next_sibling)
        if (!has_subtype(numa, "GPUMemory") &&
            high_bandwidth == (has_subtype(numa, "HBM") || has_subtype(numa, "MCDRAM")))
            return numa;
    return NULL;
}

static bool is_of_kind(hwloc_obj_t object, enum ht_kind kind)
{
    static const hwloc_obj_type_t types[HT_KIND_COUNT] = {
        [HT_PACKAGE] = HWLOC_OBJ_PACKAGE, [HT_DIE] = HWLOC_OBJ_DIE,
        [HT_GROUP] = HWLOC_OBJ_GROUP,     [HT_L5] = HWLOC_OBJ_L5CACHE,
        [HT_L4] = HWLOC_OBJ_L4CACHE,      [HT_L3] = HWLOC_OBJ_L3CACHE,
        [HT_L2] = HWLOC_OBJ_L2CACHE,      [HT_L1] = HWLOC_OBJ_L1CACHE,
        [HT_L3I] = HWLOC_OBJ_L3ICACHE,    [HT_L2I] = HWLOC_OBJ_L2ICACHE,
        [HT_L1I] = HWLOC_OBJ_L1ICACHE,    [HT_CORE] = HWLOC_OBJ_CORE,
        [HT_PU] = HWLOC_OBJ_PU,
    };

    if (kind == HT_NUMA || kind == HT_HBM)
        return host_memory_at(object, true) || (kind == HT_NUMA && host_memory_at(object, false));
    return object->type == types[kind];
}

static hwloc_obj_t holder_of(hwloc_obj_t pu, enum ht_kind kind)
{
    hwloc_obj_t outermost = NULL;

    for (hwloc_obj_t object = pu; object; object = object->parent) {
        if (!is_of_kind(object, kind))
            continue;
        if (kind != HT_GROUP)
            return object;
        outermost = object;
    }
    return outermost;
}

/* The lowest processor, seen or not, that no other object of the kind holds more closely. */
static int id_of(hwloc_obj_t object, enum ht_kind kind, hwloc_obj_t const pus[])
{
    int cpu = hwloc_bitmap_first(object->complete_cpuset);

    while (cpu >= 0 && cpu < HT_MAX_CPUS && pus[cpu] && holder_of(pus[cpu], kind) != object)
        cpu = hwloc_bitmap_next(object->complete_cpuset, cpu);
    return cpu >= 0 && cpu < HT_MAX_CPUS ? cpu : HT_ABSENT;
}

static int logical_index(hwloc_obj_t object)
{
    return object ? (int)object->logical_index : -1;
}

/* High-bandwidth memory counts only where there is no other. */
static int numa_number_of(hwloc_obj_t pu)
{
    hwloc_obj_t holder = holder_of(pu, HT_NUMA);

    for (hwloc_obj_t object = holder; object; object = object->parent)
        if (host_memory_at(object, false))
            return (int)host_memory_at(object, false)->os_index;
    return holder ? (int)host_memory_at(holder, true)->os_index : -1;
}

static void flatten_cpu(hwloc_obj_t const pus[], int number, struct ht_cpu *cpu)
{
    cpu->number = number;
    cpu->package_index = logical_index(holder_of(pus[number], HT_PACKAGE));
    cpu->core_index = logical_index(holder_of(pus[number], HT_CORE));
    cpu->numa_number = numa_number_of(pus[number]);
    for (enum ht_kind kind = 0; kind < HT_KIND_COUNT; kind++) {
        hwloc_obj_t object = kind == HT_CPUKIND ? NULL : holder_of(pus[number], kind);
        cpu->objects.ids[kind] = (int16_t)(object ? id_of(object, kind, pus) : HT_ABSENT);
        cpu->objects.widths[kind] = (int16_t)(object ? hwloc_bitmap_weight(object->cpuset) : 0);
    }
}

static int index_pus(hwloc_topology_t topology, hwloc_obj_t pus[], struct ht_node *node)
{
    hwloc_const_cpuset_t allowed = hwloc_topology_get_allowed_cpuset(topology);
    const char *saved = hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), HT_INFO_ALLOWED);
    struct ht_cpuset was_allowed;

    if (saved && ht_cpuset_parse(saved, &was_allowed) != HIERTOPO_SUCCESS)
        return ht_fail(HIERTOPO_ERR_FILE, HT_INFO_ALLOWED ": %s", hiertopo_last_error());
    for (hwloc_obj_t pu = NULL; (pu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, pu));) {
        if (pu->os_index >= HT_MAX_CPUS)
            return ht_fail(HIERTOPO_ERR_LIMIT, "processor %u is past the limit of %d", pu->os_index,
                           HT_MAX_CPUS - 1);
        pus[pu->os_index] = pu;
        ht_cpuset_add(&node->cpuset, (int)pu->os_index);
        if (hwloc_bitmap_isset(allowed, pu->os_index) &&
            (!saved || ht_cpuset_has(&was_allowed, (int)pu->os_index)))
            ht_cpuset_add(&node->allowed, (int)pu->os_index);
    }
    return HIERTOPO_SUCCESS;
}

static uint64_t memory_of(hwloc_topology_t topology)
{
    uint64_t bytes = 0;
    hwloc_obj_t numa = NULL;

    while ((numa = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, numa)))
        if (!hwloc_bitmap_iszero(numa->cpuset) && !has_subtype(numa, "GPUMemory") &&
            __builtin_add_overflow(bytes, numa->attr->numanode.local_memory, &bytes))
            return UINT64_MAX;
    return bytes;
}

int ht_flatten(hwloc_topology_t topology, struct ht_node *node)
{
    HT_AUTO_FREE hwloc_obj_t *pus = NULL;

    HT_TRY(HT_ALLOC(pus, HT_MAX_CPUS));
    HT_TRY(index_pus(topology, pus, node));
    HT_TRY(HT_ALLOC(node->cpus, ht_cpuset_count(&node->cpuset)));
    for (int number = -1; (number = ht_cpuset_next(&node->cpuset, number)) >= 0;)
        flatten_cpu(pus, number, &node->cpus[node->cpu_count++]);
    ht_flatten_cpukinds(topology, node);
    ht_node_locate(node, &node->cpuset, &node->whole);
    node->memory = memory_of(topology);
    return HIERTOPO_SUCCESS;
}
