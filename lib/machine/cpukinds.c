/* hwloc makes a kind of every top frequency, so that one processor can show as five kinds 9 MHz
 * apart. Here kinds are one if they have the same core type and nearly the same speed. */
#include "machine/flatten.h"

#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Favoured cores boost a few percent higher; small cores run a quarter slower or more. */
#define SAME_SPEED 0.1

static const char *attribute(hwloc_topology_t topology, int kind, const char *name)
{
    struct hwloc_info_s *infos = NULL;
    unsigned count = 0;

    hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return "";
}

static bool are_alike(hwloc_topology_t topology, int a, int b)
{
    static const char *const speeds[] = {"FrequencyMaxMHz", "FrequencyBaseMHz", "LinuxCapacity"};
    bool known = false;

    for (size_t i = 0; i < HT_COUNT(speeds); i++) {
        double speed_a = strtod(attribute(topology, a, speeds[i]), NULL);
        double speed_b = strtod(attribute(topology, b, speeds[i]), NULL);
        if (fabs(speed_a - speed_b) > SAME_SPEED * fmax(speed_a, speed_b))
            return false;
        known = known || speed_a > 0;
    }
    return known &&
           strcmp(attribute(topology, a, "CoreType"), attribute(topology, b, "CoreType")) == 0;
}

/* The first kind that is like this processor's; -1 if hwloc gives it none. */
static int kind_of(hwloc_topology_t topology, int number)
{
    hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(topology, (unsigned)number);
    int kind = hwloc_cpukinds_get_by_cpuset(topology, pu->cpuset, 0);

    for (int earlier = 0; earlier < kind; earlier++)
        if (are_alike(topology, earlier, kind))
            return earlier;
    return kind;
}

void ht_flatten_cpukinds(hwloc_topology_t topology, struct ht_node *node)
{
    int16_t kinds[HT_MAX_CPUS];

    for (int i = 0; i < node->cpu_count; i++)
        kinds[i] = (int16_t)kind_of(topology, node->cpus[i].number);
    for (int i = 0; i < node->cpu_count; i++) {
        struct ht_objects *objects = &node->cpus[i].objects;
        int efficiency = 0;

        /* hwloc calls the kinds with the higher performance the more efficient. */
        if (kinds[i] >= 0)
            hwloc_cpukinds_get_info(topology, (unsigned)kinds[i], NULL, &efficiency, NULL, NULL, 0);
        node->cpus[i].speed = efficiency > 0 ? efficiency : 0;
        for (int other = node->cpu_count - 1; other >= 0; other--) {
            if (kinds[other] != kinds[i])
                continue;
            objects->ids[HT_CPUKIND] = (int16_t)node->cpus[other].number;
            objects->widths[HT_CPUKIND]++;
        }
    }
}
