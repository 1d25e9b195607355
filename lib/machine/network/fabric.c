#include "machine/network/fabric.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/words.h"
#include "machine/network/address.h"
#include "machine/network/conf.h"
#include "machine/network/coordinates.h"
#include "machine/network/links.h"
#include "machine/network/nesting.h"
#include "machine/network/roster.h"
#include "machine/network/topology_yaml.h"

#include <string.h>

#define LINE_ENDS "\r\n"

static const char *past_comments(const char *text)
{
    while (*(text += strspn(text, HT_BLANKS)) == '#')
        text += strcspn(text, LINE_ENDS);
    return text;
}

/* The first line of such a file may be anything. */
static bool is_coordinates(const char *text)
{
    return ht_is_coordinates_line(past_comments(text)) ||
           ht_is_coordinates_line(past_comments(text + strcspn(text, LINE_ENDS)));
}

static bool is_yaml(const char *text)
{
    text = past_comments(text);
    return (*text && strchr("-[{%", *text)) || text[strcspn(text, ":=" HT_BLANKS)] == ':';
}

/* Completes the fabric from a wiring that was filled with this status, and frees the wiring. */
static int complete(int status, struct ht_wiring *wiring, struct ht_fabric *fabric)
{
    if (status == HIERTOPO_SUCCESS && fabric->row_count > 0)
        status = ht_wiring_group(wiring, fabric);
    if (status == HIERTOPO_SUCCESS && fabric->row_count > 0)
        status = ht_fabric_nest(wiring->leaves, fabric);
    if (status == HIERTOPO_SUCCESS)
        ht_log("network: %d switch levels, %d torus dimensions", fabric->switch_levels,
               fabric->dimension_count);
    else
        ht_fabric_free(fabric);
    ht_wiring_free(wiring);
    return status;
}

static int read_topology(struct ht_reader *reader, const struct ht_fabric_query *query,
                         struct ht_fabric *fabric)
{
    struct ht_topology topology = {0};
    struct ht_wiring wiring = {0};

    int status =
        is_yaml(reader->rest) ? ht_yaml_read(reader, &topology) : ht_conf_read(reader, &topology);
    if (status == HIERTOPO_SUCCESS)
        status = ht_topology_link(&topology, &wiring);
    if (status == HIERTOPO_SUCCESS && topology.kind != HT_TOPOLOGY_FLAT)
        status = ht_topology_seat(&topology, reader->name, query, &wiring, fabric);
    status = complete(status, &wiring, fabric);
    ht_topology_free(&topology);
    return status;
}

int ht_fabric_read(struct ht_reader *reader, const struct ht_fabric_query *query,
                   struct ht_fabric *fabric)
{
    struct ht_wiring wiring = {0};

    *fabric = (struct ht_fabric){0};
    if (!is_coordinates(reader->rest))
        return read_topology(reader, query, fabric);
    return complete(ht_coordinates_read(reader, query, &wiring, fabric), &wiring, fabric);
}

int ht_fabric_locate(const char *path, const struct ht_fabric_query *query,
                     struct ht_fabric *fabric)
{
    struct ht_wiring wiring = {0};
    struct ht_reader reader;

    *fabric = (struct ht_fabric){0};
    if (!*path)
        return complete(ht_addresses_wire(query, &wiring, fabric), &wiring, fabric);

    int status = ht_reader_open(&reader, path);
    if (status == HIERTOPO_SUCCESS)
        status = ht_fabric_read(&reader, query, fabric);
    ht_reader_close(&reader);
    return status;
}

void ht_fabric_free(struct ht_fabric *fabric)
{
    free(fabric->row_of);
    free(fabric->switches);
    free(fabric->switch_names);
    free(fabric->name_text);
    free(fabric->heights);
    free(fabric->coordinates);
    free(fabric->lengths);
    free(fabric->ids);
    *fabric = (struct ht_fabric){0};
}
