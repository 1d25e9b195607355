#include <hiertopo/device.h>

#include "base/alloc.h"
#include "base/sized.h"
#include "comm/site.h"
#include "machine/devices/device.h"

#include <string.h>

_Static_assert(HT_BUS_ID_SIZE == HIERTOPO_MAX_BUS_ID, "bus ids are copied whole");
_Static_assert(HT_DEVICE_NAMES_SIZE == HIERTOPO_MAX_DEVICE_NAMES, "names are copied whole");

struct answer {
    hiertopo_device gpu;
    hiertopo_device nic;
};

static const hiertopo_device no_device = {.size = sizeof no_device, .number = HIERTOPO_NONE};

static hiertopo_device describe(const struct ht_node *node, int index)
{
    hiertopo_device device = no_device;

    if (index != HT_ABSENT) {
        device.number = node->devices[index].number;
        memcpy(device.bus_id, node->devices[index].bus_id, sizeof device.bus_id);
        memcpy(device.names, node->devices[index].names, sizeof device.names);
    }
    return device;
}

/* Collective. Only a host's leader knows its devices. */
static int ask_leader(const struct ht_site *site, struct answer *mine)
{
    const struct ht_host *host = &site->host;
    struct answer *all = NULL;
    int status = HIERTOPO_SUCCESS;

    if (site->host_rank == 0)
        status = HT_ALLOC(all, host->count);
    for (int i = 0; all && i < host->count; i++)
        all[i] = (struct answer){describe(host->node, host->processes[i].place.gpu),
                                 describe(host->node, host->processes[i].place.nic)};
    status = ht_agree(site->comm, status);
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Scatter(all, sizeof *all, MPI_BYTE, mine, sizeof *mine, MPI_BYTE,
                                           0, site->host_comm));
    free(all);
    return status;
}

/* Collective. */
static int find_devices(const struct ht_comm *comm, struct answer *mine)
{
    struct ht_site site;

    int status = ht_site_open(comm, HT_SITE_DEVICES, &site);
    if (status == HIERTOPO_SUCCESS)
        status = ask_leader(&site, mine);
    ht_site_close(&site);
    return status;
}

static void clear(hiertopo_device *device)
{
    if (ht_sized_check(device, "device") == HIERTOPO_SUCCESS)
        ht_sized_copy(device, &no_device);
}

int hiertopo_device_assign(MPI_Comm comm, MPI_Info info, hiertopo_device *gpu, hiertopo_device *nic)
{
    struct ht_comm own;
    struct answer mine;

    clear(gpu);
    clear(nic);

    int status = ht_comm_open(comm, info, &own);
    if (status != HIERTOPO_SUCCESS)
        goto out;

    status = ht_sized_check(gpu, "gpu");
    if (status == HIERTOPO_SUCCESS)
        status = ht_sized_check(nic, "nic");
    status = ht_agree(&own, status);
    if (status == HIERTOPO_SUCCESS)
        status = find_devices(&own, &mine);
    if (status == HIERTOPO_SUCCESS) {
        ht_sized_copy(gpu, &mine.gpu);
        ht_sized_copy(nic, &mine.nic);
    }
out:
    ht_comm_close(&own);
    return status;
}
