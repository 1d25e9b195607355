/* Piecing the network together from all the addresses. */
#include "machine/network/address.h"

#include "base/alloc.h"
#include "base/log.h"
#include "machine/network/hostlist.h"

#define MAX_FIELD_NAMES 4096

struct survey {
    int placed; /* stations with an address that says something */
    int dimension_count;
    bool is_vague;
};

static int survey_station(const struct ht_station *station, struct survey *survey)
{
    struct ht_address address;
    int status = ht_address_parse(station, &address);

    survey->placed += address.level_count > 0;
    survey->is_vague |= address.is_vague;
    if (address.dimension_count > survey->dimension_count)
        survey->dimension_count = address.dimension_count;
    free(address.text);
    return status;
}

/* A field stands in the wiring as a switch of its own. The first time, it is linked to the switches
 * that it lists, so that fields which overlap become one. A field that is no hostlist, or an
 * absurdly long one, is just a name. */
static int add_field(struct ht_wiring *wiring, int level, const char *field, int *number)
{
    struct ht_hostlist_size size = {0};
    struct ht_hostlist list;
    int count = wiring->switches.count;

    int status = ht_wiring_switch(wiring, level, field, number);
    if (status != HIERTOPO_SUCCESS || *number < count ||
        ht_hostlist_measure(field, &size) != HIERTOPO_SUCCESS || size.names > MAX_FIELD_NAMES)
        return status;

    status = ht_hostlist_expand(field, &list);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < list.count; i++) {
        int member;

        status = ht_wiring_switch(wiring, level, list.names[i], &member);
        if (status == HIERTOPO_SUCCESS)
            status = ht_wiring_link(wiring, member, *number);
    }
    ht_hostlist_free(&list);
    return status;
}

/* A host with no leaf is alone under a stand-in that bears its name. */
static int add_leaf(struct ht_wiring *wiring, const struct ht_address *address, const char *host,
                    int row, int *leaf)
{
    char *name;

    if (address->level_count > 0 && *address->levels[0])
        return address->is_vague || address->dimension_count > 0
                   ? ht_wiring_switch(wiring, 0, address->levels[0], leaf)
                   : add_field(wiring, 0, address->levels[0], leaf);

    int status = ht_format(&name, "(none: host %d, %s)", row, host);
    if (status == HIERTOPO_SUCCESS)
        status = ht_wiring_switch(wiring, HT_NO_LEVEL, name, leaf);
    free(name);
    return status;
}

static int wire_station(const struct ht_station *station, int row, bool leaves_only,
                        struct ht_wiring *wiring, struct ht_fabric *fabric)
{
    struct ht_address address;
    int *leaf = &wiring->leaves[row];

    int status = ht_address_parse(station, &address);
    if (status == HIERTOPO_SUCCESS)
        status = add_leaf(wiring, &address, station->name, row, leaf);
    for (int level = 1; !leaves_only && level < address.level_count; level++) {
        int upper;

        if (status != HIERTOPO_SUCCESS || !*address.levels[level])
            continue;
        status = add_field(wiring, level, address.levels[level], &upper);
        if (status == HIERTOPO_SUCCESS)
            status = ht_wiring_link(wiring, upper, *leaf);
    }
    for (int d = 0; d < address.dimension_count; d++) {
        size_t cell = (size_t)row * fabric->dimension_count + d;

        fabric->coordinates[cell] = address.coordinates[d];
        fabric->lengths[cell] = HT_ENDLESS;
    }
    free(address.text);
    return status;
}

int ht_addresses_wire(const struct ht_fabric_query *query, struct ht_wiring *wiring,
                      struct ht_fabric *fabric)
{
    struct survey survey = {0};
    int status = HIERTOPO_SUCCESS;

    for (int row = 0; status == HIERTOPO_SUCCESS && row < query->station_count; row++)
        status = survey_station(&query->stations[row], &survey);
    if (status != HIERTOPO_SUCCESS || survey.placed == 0)
        return status;

    ht_log("network: SLURM_TOPOLOGY_ADDR places %d of %d hosts%s", survey.placed,
           query->station_count,
           survey.is_vague ? "; dots in switch names hide the levels above the leaves" : "");
    status = ht_wiring_station_rows(wiring, query, survey.dimension_count, fabric);
    for (int row = 0; status == HIERTOPO_SUCCESS && row < query->station_count; row++)
        status = wire_station(&query->stations[row], row, survey.is_vague, wiring, fabric);
    return status;
}
