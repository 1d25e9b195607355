#include "launch/place/gres.h"

#include "base/reader.h"
#include "base/words.h"
#include "network/hostlist.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define INCLUDE "Include"
#define MAX_CONF_FILES 256

/* -1 unless it is set to a count. */
static int64_t number_in(const char *variable)
{
    int64_t number;

    return getenv(variable) && ht_parse_integer(getenv(variable), 0, UINT32_MAX, &number) ? number
                                                                                          : -1;
}

/* The GPUs that ranks may get, unless a cgroup or a variable has chosen them: then 0. */
static int count_unconfined(const struct ht_node *node, const struct ht_visible *visible)
{
    int count = 0;

    for (int d = 0; d < node->device_count; d++) {
        const struct ht_device *gpu = &node->devices[d];

        if (gpu->kind != HT_DEVICE_GPU || ht_gpu_is_hidden(&visible->hidden, gpu))
            continue;

        const struct ht_runtime *runtime = &visible->runtimes[gpu->driver];
        if (!runtime->variable || getenv(runtime->variable) || runtime->inner_variable)
            return 0;
        count++;
    }
    return count;
}

static bool is_any_forbidden(const struct ht_node *node, const struct ht_visible *visible)
{
    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == HT_DEVICE_GPU && !node->devices[d].is_for_display &&
            !ht_visible_find(visible, d))
            return true;
    return false;
}

static bool has_gpu_gres(const char *path, int *files_left)
{
    struct ht_reader reader;
    bool found = false;

    if (--*files_left < 0)
        return false;
    if (ht_reader_open(&reader, path) == HIERTOPO_SUCCESS) {
        for (char *line; !found && (line = ht_reader_content(&reader, "#"));) {
            char *included = NULL;

            if (!ht_starts_with_word(line, INCLUDE))
                found = strcasestr(line, "GresTypes") == line && strstr(line, "gpu");
            else if (ht_path_beside(path, ht_unquote(ht_trim(line + strlen(INCLUDE))), &included) ==
                     HIERTOPO_SUCCESS)
                found = has_gpu_gres(included, files_left);
            free(included);
        }
    }
    ht_reader_close(&reader);
    return found;
}

/* Where it does not, every job has the node's GPUs without asking. */
static bool slurm_allocates_gpus(void)
{
    int files_left = MAX_CONF_FILES;

    return getenv("SLURM_CONF") && has_gpu_gres(getenv("SLURM_CONF"), &files_left);
}

static bool has_asked_for_gpus(void)
{
    static const char *const variables[] = {
        "SLURM_STEP_GPUS",     "SLURM_JOB_GPUS",      "SLURM_GPUS_ON_NODE",   "SLURM_GPUS",
        "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_TASK", "SLURM_GPUS_PER_SOCKET"};

    for (size_t i = 0; i < HT_COUNT(variables); i++)
        if (getenv(variables[i]))
            return true;
    return false;
}

static bool is_among(const char *name, const char *hostlist)
{
    struct ht_hostlist hosts;
    bool found = false;

    if (ht_hostlist_expand(hostlist, &hosts) == HIERTOPO_SUCCESS)
        for (int i = 0; i < hosts.count; i++)
            found = found || strcmp(hosts.names[i], name) == 0;
    ht_hostlist_free(&hosts);
    return found;
}

/* From a line such as "Nodes=n[0-1] CPU_IDs=0 Mem=0 GRES=gpu:a:1(IDX:0),gpu:b:2(IDX:2-3)". */
static void read_allocation(char *line, const char *node_name, struct ht_cpuset *numbers)
{
    const char *nodes = ht_next_word(&line, HT_BLANKS);

    if (!nodes || strncmp(nodes, "Nodes=", strlen("Nodes=")) != 0 ||
        !is_among(node_name, nodes + strlen("Nodes=")))
        return;
    for (char *gres; (gres = ht_next_word(&line, ")"));) {
        char *list = strstr(gres, "(IDX:");
        struct ht_cpuset more;

        if (!list || (!strstr(gres, "=gpu") && !strstr(gres, ",gpu")) ||
            ht_cpuset_parse(list + strlen("(IDX:"), &more) != HIERTOPO_SUCCESS)
            continue;
        for (int number = -1; (number = ht_cpuset_next(&more, number)) >= 0;)
            ht_cpuset_add(numbers, number);
    }
}

static void ask_scontrol(struct ht_cpuset *numbers)
{
    const char *node_name = getenv("SLURMD_NODENAME");
    char command[128];
    char *line = NULL;
    size_t capacity = 0;

    snprintf(command, sizeof command, "scontrol -d show job %lld </dev/null 2>/dev/null",
             (long long)number_in("SLURM_JOB_ID"));

    FILE *answer = node_name ? popen(command, "re") : NULL; // NOLINT(cert-env33-c): no user's text
    if (!answer)
        return;
    while (getline(&line, &capacity, answer) > 0)
        read_allocation(line, node_name, numbers);
    free(line);
    pclose(answer);
}

/* SLURM_JOB_GPUS is that of the job's first node, on all nodes. Empty if they are not known. */
static void list_own(struct ht_cpuset *numbers)
{
    const char *list = getenv("SLURM_STEP_GPUS");

    if (!list && number_in("SLURM_JOB_NUM_NODES") <= 1)
        list = getenv("SLURM_JOB_GPUS");
    if (list && ht_cpuset_parse(list, numbers) == HIERTOPO_SUCCESS)
        return;
    *numbers = (struct ht_cpuset){0};
    ask_scontrol(numbers);
}

/* Slurm's numbers are those that it would put into the vendor's variable. */
static void hide_all_but(const struct ht_node *node, const struct ht_cpuset *numbers,
                         struct ht_visible *visible)
{
    int next[HT_DRIVER_LEVEL_ZERO + 1] = {0};

    for (int i = 0; i < visible->count; i++) {
        const struct ht_device *gpu = &node->devices[visible->gpus[i].device];

        if (!ht_cpuset_has(numbers, next[gpu->driver]++))
            ht_gpu_hide(&visible->hidden, gpu->number);
    }
}

void ht_gres_hide_gpus(const struct ht_node *node, struct ht_visible *visible)
{
    const int count = count_unconfined(node, visible);
    struct ht_cpuset own = {0};

    if (number_in("SLURM_JOB_ID") < 0 || count == 0 || is_any_forbidden(node, visible) ||
        number_in("SLURM_GPUS_ON_NODE") >= count)
        return;
    if (has_asked_for_gpus())
        list_own(&own);
    else if (!slurm_allocates_gpus())
        return;

    if (ht_cpuset_count(&own) > 0 || !has_asked_for_gpus())
        hide_all_but(node, &own, visible);
    if (ht_cpuset_count(&own) == 0)
        snprintf(visible->remark, sizeof visible->remark, "%s",
                 has_asked_for_gpus()
                     ? "Slurm does not say which GPUs are this job's, so ranks may get another "
                       "job's; leave out --gpu-bind=none"
                     : "this job has asked Slurm for no GPU, so ranks get none; ask with "
                       "--gpus-per-node");
}
