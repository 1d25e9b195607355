#include "machine/save.h"

#include "base/alloc.h"
#include "machine/placement.h"
#include "network/hostlist.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define NODE_FILE "node%d.xml"

static void print_placement(const hiertopo_machine *machine, const int order[],
                            const struct ht_names *hosts, FILE *file)
{
    fprintf(file, "# HOST CPUS NODE of each rank, for HIERTOPO_PLACEMENT or --placement.\n");
    if (ht_machine_has_network(machine))
        fputs("# The file '" HT_SAVED_NETWORK "' is for HIERTOPO_NETWORK or --network.\n", file);
    for (int line = 0; line < machine->size; line++) {
        const int rank = order ? order[line] : line;
        struct ht_cpuset binding;

        ht_machine_binding(machine, rank, &binding);
        fprintf(file, "%s ", ht_names_text(hosts, machine->places[rank].host));
        ht_cpuset_print(&binding, file);
        fprintf(file, " " NODE_FILE "\n", machine->places[rank].node);
    }
}

/* Never a copy of the network's file, which tells of the whole site. */
static int print_network(const hiertopo_machine *machine, const int order[],
                         const struct ht_names *hosts, FILE *file)
{
    HT_AUTO_FREE int *leaders = NULL;

    if (machine->network.has_coordinates_file) {
        ht_network_write_coordinates(&machine->network, order, file);
        return HIERTOPO_SUCCESS;
    }
    HT_TRY(ht_machine_leaders(machine, &leaders));
    return ht_network_write(&machine->network, hosts, leaders, file);
}

int ht_machine_print(const hiertopo_machine *machine, const int order[], struct ht_file_set *saved)
{
    HT_AUTO(ht_names_free) struct ht_names hosts = {0}; /* host h is name h */
    FILE *file;

    HT_ASSERT(machine->hosts.count > 0);
    /* Hosts that MPI tells apart may have one name, which in a file would make them one host. */
    for (int host = 0; host < machine->hosts.count; host++)
        HT_TRY(ht_names_add_distinct(&hosts, ht_host_name(machine, host), HT_MAX_HOSTLIST_NAME));
    for (int node = 0; node < machine->node_count; node++) {
        char name[32];

        if (!machine->nodes[node].xml)
            return ht_fail(HIERTOPO_ERR_FILE, "hwloc cannot discover or export a host's hardware");
        snprintf(name, sizeof name, NODE_FILE, node);
        HT_TRY(ht_file_set_add(saved, name, &file));
        fputs(machine->nodes[node].xml, file);
    }
    if (ht_machine_has_network(machine)) {
        HT_TRY(ht_file_set_add(saved, HT_SAVED_NETWORK, &file));
        HT_TRY(print_network(machine, order, &hosts, file));
    }
    HT_TRY(ht_file_set_add(saved, HT_SAVED_PLACEMENT, &file));
    print_placement(machine, order, &hosts, file);
    return ht_file_set_finish(saved);
}

/* The placement finds a node that is loaded already by its name, and so opens no file. */
static int load(const struct ht_named_file *file, bool with_devices, hiertopo_machine *machine)
{
    HT_AUTO(ht_reader_close) struct ht_reader text = {0};
    struct ht_machine_node *node;

    HT_TRY(ht_reader_open_text(&text, file->name, file->content.text, file->content.size));
    if (strcmp(text.name, HT_SAVED_PLACEMENT) == 0)
        return ht_placement_parse(&text, with_devices, machine);
    if (strcmp(text.name, HT_SAVED_NETWORK) == 0)
        return ht_machine_read_network(machine, &text);
    HT_TRY(ht_machine_add_node(machine, &node));
    HT_TRY(ht_format(&node->description, "%s", text.name));
    return ht_node_parse(&text, with_devices, &node->node);
}

static int restore(const struct ht_file_set *saved, bool with_devices, hiertopo_machine *machine)
{
    const struct ht_named_file *placement = NULL;
    const struct ht_named_file *network = NULL;

    for (const struct ht_named_file *file = saved->files; file < saved->files + saved->count;
         file++) {
        if (strcmp(file->name, HT_SAVED_PLACEMENT) == 0)
            placement = file;
        else if (strcmp(file->name, HT_SAVED_NETWORK) == 0)
            network = file;
        else
            HT_TRY(load(file, with_devices, machine));
    }
    if (!placement)
        return ht_fail(HIERTOPO_ERR_FILE, "the file '" HT_SAVED_PLACEMENT "' is missing");
    HT_TRY(load(placement, with_devices, machine));
    HT_TRY(ht_machine_share_out(machine));
    if (*machine->options.network)
        return ht_machine_connect(machine, NULL);
    return network ? load(network, with_devices, machine) : HIERTOPO_SUCCESS;
}

int ht_machine_restore(const struct ht_file_set *saved, const struct ht_options *options,
                       bool with_devices, hiertopo_machine **machine)
{
    HT_TRY(ht_machine_create(options, machine));
    return ht_machine_keep_if(restore(saved, with_devices, *machine), machine);
}

struct saver {
    struct ht_file_set saved;
    struct ht_output *outputs;
    char **paths;
};

static int save(const hiertopo_machine *machine, const char *folder, struct saver *saver)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return ht_fail(HIERTOPO_ERR_FILE, "cannot make the folder %s: %s", folder, strerror(errno));
    HT_TRY(ht_machine_print(machine, NULL, &saver->saved));
    HT_TRY(HT_ALLOC(saver->outputs, saver->saved.count));
    HT_TRY(HT_ALLOC(saver->paths, saver->saved.count));

    /* One by one, since there may be more nodes than files can be open. */
    for (size_t i = 0; i < saver->saved.count; i++) {
        HT_TRY(ht_format(&saver->paths[i], "%s/%s", folder, saver->saved.files[i].name));
        HT_TRY(ht_output_open(saver->paths[i], &saver->outputs[i]));
        fputs(saver->saved.files[i].content.text, saver->outputs[i].file);
        HT_TRY(ht_output_finish(&saver->outputs[i]));
    }
    return ht_outputs_commit(saver->outputs, (int)saver->saved.count);
}

int ht_machine_save(const hiertopo_machine *machine, const char *folder)
{
    struct saver saver = {0};
    int status = save(machine, folder, &saver);

    for (size_t i = 0; saver.paths && i < saver.saved.count; i++) {
        ht_outputs_close(&saver.outputs[i], 1);
        free(saver.paths[i]);
    }
    free(saver.paths);
    free(saver.outputs);
    ht_file_set_free(&saver.saved);
    return status;
}
