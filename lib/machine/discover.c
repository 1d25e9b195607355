/* Looks at this machine once in the life of a process, since hwloc takes milliseconds over it. */
#include "base/alloc.h"
#include "base/log.h"
#include "machine/devices/device.h"

#include <pthread.h>
#include <string.h>

/* This machine without and with I/O. Once loaded, an entry never changes. */
static struct {
    bool loaded;
    struct ht_node node;
} cache[2];
static char *cached_xml; /* NULL unless it was asked for in time */
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static int fill_cache(bool with_devices)
{
    struct ht_node *node = &cache[with_devices].node;
    int status = HIERTOPO_SUCCESS;

    pthread_mutex_lock(&cache_lock);
    if (!cache[with_devices].loaded)
        status = ht_node_read(NULL, with_devices, node);
    if (status != HIERTOPO_SUCCESS && status != HIERTOPO_ERR_NOMEM) {
        ht_log("levels inside the host are left out: %s", hiertopo_last_error());
        ht_node_locate(node, &node->cpuset, &node->whole);
        status = HIERTOPO_SUCCESS;
    }
    cache[with_devices].loaded = status == HIERTOPO_SUCCESS;
    pthread_mutex_unlock(&cache_lock);
    return status;
}

int ht_node_discover(bool with_devices, struct ht_node *node)
{
    const struct ht_node *plain = &cache[false].node;
    const struct ht_node *full = &cache[with_devices].node;

    memset(node, 0, sizeof *node);
    HT_TRY(fill_cache(false));
    HT_TRY(fill_cache(with_devices));

    /* Processors come from the load without I/O, which can add groups that other ranks lack. */
    *node = *plain;
    node->cpus = ht_copy(plain->cpus, (size_t)plain->cpu_count, sizeof *plain->cpus);
    node->device_count = full->device_count;
    node->devices = ht_copy(full->devices, (size_t)full->device_count, sizeof *full->devices);
    if (node->cpus && node->devices)
        return HIERTOPO_SUCCESS;
    ht_node_free(node);
    return HIERTOPO_ERR_NOMEM;
}

/* A failure shows again where the node is discovered or exported. */
void ht_node_prepare_export(void)
{
    pthread_mutex_lock(&cache_lock);
    if (!cache[true].loaded)
        cache[true].loaded =
            ht_node_read_and_export(NULL, &cache[true].node, &cached_xml) == HIERTOPO_SUCCESS;
    pthread_mutex_unlock(&cache_lock);
}

int ht_node_export(const char *description, char **xml)
{
    HT_AUTO(ht_node_free) struct ht_node node = {0};

    pthread_mutex_lock(&cache_lock);
    const char *known = description ? NULL : cached_xml;
    pthread_mutex_unlock(&cache_lock);
    return known ? ht_format(xml, "%s", known) : ht_node_read_and_export(description, &node, xml);
}
