#include "network/sources/node_name.h"

#include "base/alloc.h"
#include "base/words.h"
#include "network/hostlist.h"

#include <string.h>

/* Hydra 4 passes the batch host's SLURMD_NODENAME on to all hosts. But it tells each its name in
 * the allocation; or with -iface, leaves its number in the step that started the proxies. */
static const char *name_under_hydra(struct ht_hostlist *nodes)
{
    const char *told = getenv("MPIR_CVAR_CH3_INTERFACE_HOSTNAME");
    const char *list = getenv(told ? "SLURM_JOB_NODELIST" : "SLURM_STEP_NODELIST");
    const int id = ht_getenv_count("SLURM_NODEID");

    if (!list || ht_hostlist_expand(list, nodes) != HIERTOPO_SUCCESS)
        return NULL;
    for (int i = 0; told && i < nodes->count; i++)
        if (strcmp(nodes->names[i], told) == 0)
            return told;
    return !told && id >= 0 && id < nodes->count ? nodes->names[id] : NULL;
}

int ht_node_name_read(char **name)
{
    struct ht_hostlist nodes = {0};
    const char *found = getenv("MPI_LOCALNRANKS") ? name_under_hydra(&nodes) : NULL;

    if (!found)
        found = getenv("SLURMD_NODENAME");

    const int status = ht_format(name, "%s", found ? found : "");
    ht_hostlist_free(&nodes);
    return status;
}

int ht_node_names_check(int count, const struct ht_host_facts hosts[], const char *names[],
                        struct ht_names *distinct)
{
    HT_AUTO(ht_names_free) struct ht_names pairs = {0};

    for (int host = 0, number; host < count; host++) {
        if (!*names[host])
            continue;
        HT_TRY(ht_names_add(distinct, 0, names[host], &number));
        HT_TRY(ht_names_add(&pairs, number, hosts[host].name, &number));
    }
    for (int host = 0; pairs.count > distinct->count && host < count; host++)
        names[host] = "";
    return HIERTOPO_SUCCESS;
}
