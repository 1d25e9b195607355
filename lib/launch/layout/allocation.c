#include "launch/layout/allocation.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/words.h"
#include "machine/save.h"

#include <string.h>

#define WHOLE_JOB (-1)

const char *ht_allocated_nodes(void)
{
    const char *nodes = getenv("SLURM_JOB_NODELIST");

    return nodes && *nodes ? nodes : getenv("SLURM_NODELIST");
}

const char *ht_gpus_of_lone_task(void)
{
    const char *tasks = getenv("SLURM_NTASKS"), *nodes = getenv("SLURM_JOB_NUM_NODES");
    const char *gpus = getenv("SLURM_GPUS_PER_NODE");
    int64_t count;

    if (tasks && !(nodes && strcmp(tasks, nodes) == 0))
        return NULL;
    /* What was asked for is [TYPE:]COUNT, or a list of those. */
    if (!gpus || strchr(gpus, ','))
        gpus = getenv("SLURM_GPUS_ON_NODE");
    else if (strchr(gpus, ':'))
        gpus = strrchr(gpus, ':') + 1;
    return gpus && ht_parse_integer(gpus, 1, HT_MAX_RANKS_A_HOST, &count) ? gpus : NULL;
}

/* In a heterogeneous job, the variables without a suffix describe only the first component. */
static const char *variable_of(const char *name, int component)
{
    char with_suffix[64];

    snprintf(with_suffix, sizeof with_suffix, "%s_HET_GROUP_%d", name, component);
    return getenv(component == WHOLE_JOB ? name : with_suffix);
}

static int read_hosts(int component, bool wants_counts, struct ht_hosts *hosts)
{
    return ht_hosts_from_slurm(
        component == WHOLE_JOB ? ht_allocated_nodes()
                               : variable_of("SLURM_JOB_NODELIST", component),
        wants_counts ? variable_of("SLURM_TASKS_PER_NODE", component) : NULL, hosts);
}

/* The distribution is such as "cyclic:block", "plane=4", or "plane" with a variable for the size.
 */
static int read_turn(int component)
{
    const char *method = variable_of("SLURM_DISTRIBUTION", component);
    const char *size = variable_of("SLURM_DIST_PLANESIZE", component);
    int64_t turn;

    if (method && strncmp(method, "cyclic", strlen("cyclic")) == 0)
        return 1;
    if (!method || strncmp(method, "plane", strlen("plane")) != 0)
        return INT_MAX;
    size = strchr(method, '=') ? strchr(method, '=') + 1 : size;
    return size && ht_parse_integer(size, 1, INT_MAX, &turn) ? (int)turn : INT_MAX;
}

static int64_t room_of(const struct ht_hosts *hosts)
{
    int64_t room = 0;

    for (int h = 0; h < hosts->names.count; h++)
        room += hosts->ranks[h];
    return room;
}

static int append(const struct ht_hosts *more, struct ht_hosts *hosts, size_t *capacity)
{
    HT_TRY(HT_RESERVE(hosts->ranks, *capacity, (size_t)hosts->names.count + more->names.count));
    for (int h = 0, host; h < more->names.count; h++) {
        const int known = hosts->names.count;

        HT_TRY(ht_names_add(&hosts->names, 0, ht_names_text(&more->names, h), &host));
        hosts->ranks[host] = (host < known ? hosts->ranks[host] : 0) + more->ranks[h];
        if (hosts->ranks[host] > HT_MAX_RANKS_A_HOST)
            return ht_fail(HIERTOPO_ERR_LIMIT, "a node has more than %d tasks",
                           HT_MAX_RANKS_A_HOST);
    }
    return HIERTOPO_SUCCESS;
}

/* A step may also run in one component alone, which then has just its number of ranks. */
static int read_components(int ranks, bool wants_counts, struct ht_hosts *hosts,
                           struct ht_components *components)
{
    size_t capacity = 0;

    for (int i = 0; i < HT_MAX_COMPONENTS && variable_of("SLURM_JOB_NODELIST", i); i++) {
        struct ht_hosts own;

        int status = read_hosts(i, wants_counts, &own);
        if (status == HIERTOPO_SUCCESS && ranks && room_of(&own) == ranks) {
            ht_hosts_free(hosts);
            *hosts = own;
            *components = (struct ht_components){1, {{own.names.count, read_turn(i)}}};
            return HIERTOPO_SUCCESS;
        }
        if (status == HIERTOPO_SUCCESS)
            status = append(&own, hosts, &capacity);
        ht_hosts_free(&own);
        HT_TRY(status);
        components->items[components->count++] =
            (struct ht_component){hosts->names.count, read_turn(i)};
    }
    return HIERTOPO_SUCCESS;
}

int ht_allocation_read(int ranks, bool wants_counts, struct ht_hosts *hosts,
                       struct ht_components *components)
{
    if (!ht_allocated_nodes())
        return ht_fail(HIERTOPO_ERR_OPTION,
                       "there is no Slurm allocation here: SLURM_JOB_NODELIST is not set");
    components->count = 0;
    HT_TRY(read_components(ranks, wants_counts, hosts, components));
    if (components->count == 0) {
        HT_TRY(read_hosts(WHOLE_JOB, wants_counts, hosts));
        *components = (struct ht_components){1, {{hosts->names.count, read_turn(WHOLE_JOB)}}};
    }

    /* As when sbatch was given only nodes. */
    if (ranks && room_of(hosts) != ranks)
        memset(hosts->ranks, 0, (size_t)hosts->names.count * sizeof *hosts->ranks);
    return HIERTOPO_SUCCESS;
}

/* The file was found, not given, so a fault in it is no error. `status` is that of opening it. */
static bool try_network(hiertopo_machine *machine, struct ht_reader *file, int status)
{
    struct ht_network old = machine->network;

    machine->network = (struct ht_network){0};
    if (status == HIERTOPO_SUCCESS)
        status = ht_machine_read_network(machine, file);
    ht_reader_close(file);
    /* A coordinates file places the ranks of its own job, whatever hosts these have. */
    if (status == HIERTOPO_SUCCESS && ht_machine_has_network(machine) &&
        !machine->network.has_coordinates_file) {
        ht_network_free(&old);
        return true;
    }
    if (status != HIERTOPO_SUCCESS)
        ht_log("network: passed over: %s", hiertopo_last_error());
    ht_network_free(&machine->network);
    machine->network = old;
    return false;
}

/* Slurm keeps these beside slurm.conf, also in a node's cache where it has no files of its own. */
void ht_allocation_find_network(hiertopo_machine *machine)
{
    static const char *const names[] = {"topology.yaml", "topology.conf"};
    const char *settings = getenv("SLURM_CONF") ? getenv("SLURM_CONF") : "/etc/slurm/slurm.conf";
    bool has_network = *machine->options.network;

    for (size_t i = 0; !has_network && i < HT_COUNT(names); i++) {
        struct ht_reader file;
        char *path = NULL;

        if (ht_path_beside(settings, names[i], &path) == HIERTOPO_SUCCESS)
            has_network = try_network(machine, &file, ht_reader_open(&file, path));
        free(path);
    }
}

void ht_allocation_adopt_network(hiertopo_machine *machine, const struct ht_file_set *saved)
{
    for (size_t i = 0; !*machine->options.network && i < saved->count; i++) {
        const struct ht_memory_file *content = &saved->files[i].content;
        struct ht_reader file;

        if (strcmp(saved->files[i].name, HT_SAVED_NETWORK) == 0)
            try_network(machine, &file,
                        ht_reader_open_text(&file, "the recording's network", content->text,
                                            content->size));
    }
}
