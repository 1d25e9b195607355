#include "run/network.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "base/output.h"
#include "base/reader.h"
#include "comm/gather.h"
#include "comm/probe/probe.h"
#include "comm/survey/survey.h"
#include "map/slots.h"
#include "model/links/links.h"
#include "plan/store.h"
#include "run/shim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SECONDS_FOR_COLLECTIVES 3

MPI_Info ht_run_info = MPI_INFO_NULL;

void ht_run_find_store(const struct ht_options *options, char store[PATH_MAX])
{
    char folder[PATH_MAX];

    if (*options->store == '/' || !getcwd(folder, sizeof folder))
        snprintf(store, PATH_MAX, "%s", options->store);
    else
        memcpy(store, ht_name_in(folder, "%s", options->store).text, PATH_MAX);
}

static bool has_rates(const hiertopo_machine *machine)
{
    hiertopo_slots *slots;

    if (hiertopo_machine_slots(machine, &slots) != HIERTOPO_SUCCESS)
        return true;

    const struct ht_links *links = slots->links;
    const bool has = ht_link_rate(links, links->tiers[links->host_tier].first_link).source !=
                     HIERTOPO_RATE_DEFAULT;
    hiertopo_slots_free(slots);
    return has;
}

/* A described machine is not the one that a probe would meet. */
static bool lacks(const hiertopo_machine *machine, bool needs_switches)
{
    if (!machine->is_live || machine->hosts.count < 2 || machine->network.dimension_count > 0)
        return false;
    return !has_rates(machine) ||
           (needs_switches && machine->hosts.count > 2 && machine->network.endpoint_count == 0);
}

/* Whatever their order. */
static uint64_t hash_hosts(const hiertopo_machine *machine)
{
    uint64_t hash = ht_hash_bytes(0, machine->options.network, strlen(machine->options.network));

    for (int host = 0; host < machine->hosts.count; host++)
        hash += ht_hash_bytes(0, ht_host_name(machine, host), strlen(ht_host_name(machine, host)));
    return hash;
}

/* An empty text stands for a probe that was sure of nothing. */
static int check(const hiertopo_machine *machine, const char *name,
                 const struct ht_memory_file *kept)
{
    hiertopo_machine trial = *machine;
    struct ht_reader file;

    trial.network = (struct ht_network){0};

    int status = ht_reader_open_text(&file, name, kept->text, kept->size);
    if (status == HIERTOPO_SUCCESS && kept->size > 0)
        status = ht_machine_read_network(&trial, &file);
    ht_network_free(&trial.network);
    ht_reader_close(&file);
    return status;
}

static bool recall(const hiertopo_machine *machine, const char *path, struct ht_memory_file *kept)
{
    struct ht_reader file;

    if (access(path, F_OK) != 0)
        return false;

    int status = ht_reader_open(&file, path);
    if (status == HIERTOPO_SUCCESS)
        status = ht_format(&kept->text, "%s", file.rest);
    kept->size = kept->text ? strlen(kept->text) : 0;
    ht_reader_close(&file);
    if (status == HIERTOPO_SUCCESS && check(machine, path, kept) == HIERTOPO_SUCCESS)
        return true;
    ht_warn("the store is damaged, so the network is measured again: %s", hiertopo_last_error());
    free(kept->text);
    *kept = (struct ht_memory_file){0};
    return false;
}

static int keep(const char *store, const char *path, const struct ht_memory_file *network)
{
    struct ht_output output = {0};

    int status = ht_store_open(store, true);
    if (status == HIERTOPO_SUCCESS)
        status = ht_output_open(path, &output);
    if (status == HIERTOPO_SUCCESS) {
        fwrite(network->text, 1, network->size, output.file);
        status = ht_outputs_commit(&output, 1);
    }
    ht_outputs_close(&output, 1);
    return status;
}

static int print(const struct ht_measured *measured, struct ht_memory_file *network)
{
    HT_TRY(ht_memory_file_open(network));
    return ht_memory_file_close(network, measured->sure.rates && !measured->has_twins
                                             ? ht_measured_write(measured, network->file)
                                             : HIERTOPO_SUCCESS);
}

/* Collective, but the status is this rank's. */
static int measure(const struct ht_comm *world, const hiertopo_machine *machine, double seconds,
                   struct ht_memory_file *network)
{
    const struct ht_probe_request request = {.seconds = seconds, .is_quick = true};
    struct ht_measured measured;

    int status = ht_comm_probe(world, machine, &request, &measured);
    if (status == HIERTOPO_SUCCESS && world->rank == 0)
        status = print(&measured, network);
    ht_measured_free(&measured);
    return status;
}

/* Collective; agreed. Any rank may be the first of a communicator, and so read the network, and the
 * store may be on another host's disk. So each has a file of its own, in memory. */
static int share(const struct ht_comm *world, struct ht_memory_file *network)
{
    int size = (int)network->size;
    char path[64];

    HT_TRY(ht_broadcast(world, world->mpi, 1, (void **)&network->text, &size));

    const int file = memfd_create("hiertopo-network", MFD_CLOEXEC);
    const int status = ht_agree(world, file >= 0 && write(file, network->text, (size_t)size) == size
                                           ? HIERTOPO_SUCCESS
                                           : ht_fail(HIERTOPO_ERR_NOMEM, "out of memory"));
    if (status != HIERTOPO_SUCCESS && file >= 0)
        close(file);
    HT_TRY(status);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    PMPI_Info_create(&ht_run_info);
    PMPI_Info_set(ht_run_info, "hiertopo_network", path);
    return HIERTOPO_SUCCESS;
}

bool ht_run_find_network(const struct ht_comm *world, const hiertopo_machine *machine,
                         const struct ht_network_wish *wish)
{
    const bool is_wanted = world->rank == 0 && lacks(machine, wish->needs_switches);
    const struct ht_file_name path =
        ht_store_network(wish->store, is_wanted ? hash_hosts(machine) : 0);
    struct ht_memory_file network = {0};
    int status = HIERTOPO_SUCCESS;

    bool probes = is_wanted && !recall(machine, path.text, &network) && wish->seconds > 0;
    PMPI_Bcast(&probes, 1, MPI_C_BOOL, 0, world->mpi);
    if (probes)
        status = measure(world, machine, wish->seconds, &network);
    if (probes && is_wanted && status != HIERTOPO_SUCCESS)
        ht_warn("the network is not measured: %s", hiertopo_last_error());
    else if (probes && is_wanted && wish->may_write &&
             keep(wish->store, path.text, &network) != HIERTOPO_SUCCESS)
        ht_warn("the measured network is not kept: %s", hiertopo_last_error());

    bool has_network = status == HIERTOPO_SUCCESS && network.size > 0 && network.size <= INT_MAX;
    PMPI_Bcast(&has_network, 1, MPI_C_BOOL, 0, world->mpi);
    has_network = has_network && share(world, &network) == HIERTOPO_SUCCESS;
    free(network.text);
    return has_network;
}

/* What fails here fails again, with a warning, when the collectives start. */
void ht_network_for_collectives(MPI_Comm private_world)
{
    hiertopo_machine *machine = NULL;
    char store[PATH_MAX];
    struct ht_comm world;

    if (ht_comm_open(private_world, MPI_INFO_NULL, &world) == HIERTOPO_SUCCESS &&
        world.options.coll == HT_COLL_AUTO &&
        ht_survey_machine(&world, 0, &machine) == HIERTOPO_SUCCESS) {
        ht_run_find_store(&world.options, store);
        ht_run_find_network(&world, machine,
                            &(struct ht_network_wish){store, SECONDS_FOR_COLLECTIVES, false, true});
    }
    hiertopo_machine_free(machine);
    ht_comm_close(&world);
}
