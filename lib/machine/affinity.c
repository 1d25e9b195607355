/* Not through hwloc, whose binding calls need a loaded topology, and do nothing under its
 * variables that describe a node. */
#include "machine/affinity.h"

#include "base/words.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define SET_COUNT (HT_MAX_CPUS / CPU_SETSIZE)

void ht_affinity_get(struct ht_cpuset *binding)
{
    cpu_set_t mask[SET_COUNT];

    memset(binding, 0, sizeof *binding);
    if (sched_getaffinity(0, sizeof mask, mask) != 0 ||
        CPU_COUNT_S(sizeof mask, mask) >= sysconf(_SC_NPROCESSORS_ONLN))
        return;
    for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof mask, mask))
            ht_cpuset_add(binding, cpu);
}

static void bind_all_threads(const cpu_set_t mask[SET_COUNT])
{
    DIR *threads = opendir("/proc/self/task");
    int64_t thread;

    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (ht_parse_integer(entry->d_name, 1, INT_MAX, &thread))
            sched_setaffinity((pid_t)thread, SET_COUNT * sizeof *mask, mask);
    closedir(threads);
}

bool ht_affinity_narrow(const struct ht_cpuset *cpus)
{
    cpu_set_t mask[SET_COUNT];

    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return false;
    for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++)
        if (!ht_cpuset_has(cpus, cpu))
            CPU_CLR_S(cpu, sizeof mask, mask);
    if (sched_setaffinity(0, sizeof mask, mask) != 0)
        return false;
    bind_all_threads(mask);
    return true;
}
