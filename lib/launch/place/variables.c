#include "launch/place/variables.h"

#include "base/status.h"
#include "launch/place/bound.h"
#include "launch/place/place.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char *add(struct ht_variables *variables, const char *name)
{
    HT_ASSERT(variables->count < HT_MAX_VARIABLES);
    variables->items[variables->count].name = name;
    variables->items[variables->count].value[0] = '\0';
    return variables->items[variables->count++].value;
}

static void offer(struct ht_variables *variables, const char *name, const char *format, ...)
    HT_PRINTF(3);

static void offer(struct ht_variables *variables, const char *name, const char *format, ...)
{
    va_list arguments;

    if (getenv(name))
        return;
    va_start(arguments, format);
    vsnprintf(add(variables, name), HT_VALUE_SIZE, format, arguments);
    va_end(arguments);
}

/* The rank's own comes first. Counts them. */
static int list_gpus(const struct ht_rank_setting *setting, const struct ht_visible_gpu *own,
                     const struct ht_visible_gpu *gpus[])
{
    const struct ht_device *devices = setting->node->devices;
    int count = 1;

    gpus[0] = own;
    for (int i = 0; i < setting->visible->count; i++) {
        const struct ht_visible_gpu *gpu = &setting->visible->gpus[i];

        if (gpu != own && devices[gpu->device].driver == devices[own->device].driver)
            gpus[count++] = gpu;
    }
    return count;
}

static void select_gpu(const struct ht_rank_setting *setting, struct ht_variables *variables)
{
    const struct ht_visible_gpu *own =
        ht_visible_find(setting->visible, setting->process->place.gpu);
    const struct ht_visible_gpu *gpus[HT_MAX_GPUS];

    if (!own || !*own->selector)
        return;

    const struct ht_runtime *runtime =
        &setting->visible->runtimes[setting->node->devices[own->device].driver];
    int count = list_gpus(setting, own, gpus);
    if (runtime->order_variable)
        offer(variables, runtime->order_variable, "%s", runtime->order_value);
    if (count == 1 && (getenv(runtime->variable) || runtime->inner_variable))
        return;
    if (!setting->all_gpus || !runtime->follows_list)
        count = 1;

    char *end = add(variables, runtime->variable);
    for (int i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), gpus[i]->selector);
    end = runtime->inner_variable ? add(variables, runtime->inner_variable) : NULL;
    for (int i = 0; end && i < count; i++)
        end += snprintf(end, HT_SELECTOR_SIZE, "%s%d", i ? "," : "", i);
}

static void select_nic(const struct ht_rank_setting *setting, const struct ht_device *nic,
                       struct ht_variables *variables)
{
    const char *name = nic->handle;

    if (nic->driver == HT_DRIVER_VERBS) {
        offer(variables, "UCX_NET_DEVICES", "%s:%d", name, nic->port);
        offer(variables, "FI_VERBS_DEVICE_NAME", "%s", name);
        offer(variables, "NCCL_IB_HCA", "=%s:%d", name, nic->port);
        if (strncmp(name, "hfi1_", strlen("hfi1_")) == 0)
            offer(variables, "FI_OPX_HFI_SELECT", "%s", name + strlen("hfi1_"));
    } else if (nic->driver == HT_DRIVER_EFA) {
        offer(variables, "FI_EFA_IFACE", "%s", name);
    } else if (nic->driver == HT_DRIVER_CXI) {
        offer(variables, "FI_CXI_DEVICE_NAME", "%s", name);
    } else if (setting->named_nics) {
        /* Only the site knows which plain Ethernet reaches the other hosts. */
        offer(variables, "UCX_NET_DEVICES", "%s", name);
        offer(variables, "FI_TCP_IFACE", "%s", name);
        offer(variables, "NCCL_SOCKET_IFNAME", "=%s", name);
    }
}

static void bind_threads(const struct ht_rank_setting *setting, struct ht_variables *variables)
{
    int cores = ht_count_cores(setting->node, &setting->process->cpus);

    offer(variables, "OMP_NUM_THREADS", "%d",
          cores > setting->sharers ? cores / setting->sharers : 1);
    /* Ranks that share a binding would all put their first thread on the same core. */
    if (setting->sharers > 1 || getenv("KMP_AFFINITY") || getenv("GOMP_CPU_AFFINITY"))
        return;
    offer(variables, "OMP_PLACES", ht_threads_wanted() > cores ? "threads" : "cores");
    offer(variables, "OMP_PROC_BIND", "spread");
}

void ht_variables_choose(const struct ht_rank_setting *setting, struct ht_variables *variables)
{
    int nic = setting->process->place.nic;

    variables->count = 0;
    select_gpu(setting, variables);
    if (nic != HT_ABSENT && *setting->node->devices[nic].handle)
        select_nic(setting, &setting->node->devices[nic], variables);
    bind_threads(setting, variables);
}
