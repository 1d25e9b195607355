#include "machine/network/roster.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

/* The tags of names: as the file has it, or with labels cut off its end. */
enum {
    WHOLE,
    SHORTENED
};

struct seat {
    int unit;
    int position; /* in the unit's hostlist */
    int host;     /* the number of the whole name */
    int rival;    /* of another host with this short name, or -1 */
};

struct roster {
    const struct ht_topology *topology;
    struct ht_names names;
    struct seat *seats; /* by name */
    size_t seat_capacity;
    bool has_short_names;
};

/* Cuts the last label off a qualified name. A numeric address has no shorter form. */
static bool shorten(char *name)
{
    char *dot = strrchr(name, '.');

    if (!dot || !name[strspn(name, "0123456789.")])
        return false;
    *dot = '\0';
    return true;
}

/* *earlier is the seat that the name already has, or NULL if it took this one. */
static int take_seat(struct roster *roster, int tag, const char *name, struct seat seat,
                     struct seat **earlier)
{
    int count = roster->names.count;
    int number;

    int status = HT_RESERVE(roster->seats, roster->seat_capacity, count + 1);
    if (status == HIERTOPO_SUCCESS)
        status = ht_names_add(&roster->names, tag, name, &number);
    *earlier = status == HIERTOPO_SUCCESS && number < count ? &roster->seats[number] : NULL;
    if (status == HIERTOPO_SUCCESS && number == count)
        roster->seats[number] = seat;
    return status;
}

static int enroll_unit(struct roster *roster, int index, struct ht_wiring *wiring)
{
    const struct ht_unit *units = roster->topology->units;
    struct ht_hostlist hosts;
    int status = ht_hostlist_expand(units[index].nodes, &hosts);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < hosts.count; i++) {
        struct seat seat = {index, i, roster->names.count, -1};
        struct seat *earlier;

        status = take_seat(roster, WHOLE, hosts.names[i], seat, &earlier);
        if (earlier && units[index].region)
            status = ht_origin_fail(units[index].origin, HIERTOPO_ERR_FILE,
                                    "host %s already has a place in %s %s", hosts.names[i],
                                    ht_unit_noun(units[index].kind), units[earlier->unit].name);
        else if (earlier) /* without regions, units and switches are numbered alike */
            status = ht_wiring_link(wiring, index, earlier->unit);
    }
    ht_hostlist_free(&hosts);
    return status;
}

/* Only the first label, and only once it is needed: most files match the job's names as they are.
 */
static int enroll_short_names(struct roster *roster)
{
    int count = roster->names.count;
    int status = HIERTOPO_SUCCESS;

    roster->has_short_names = true;
    for (int host = 0; status == HIERTOPO_SUCCESS && host < count; host++) {
        char name[HT_MAX_HOSTLIST_NAME + 1];
        struct seat *earlier;

        snprintf(name, sizeof name, "%s", ht_names_text(&roster->names, host));
        if (!shorten(name))
            continue;
        name[strcspn(name, ".")] = '\0';
        status = take_seat(roster, SHORTENED, name, roster->seats[host], &earlier);
        if (earlier)
            earlier->rival = host;
    }
    return status;
}

/* The file's name is the station's, or the start of it; or else starts with it. -1 if none is. */
static int find_name(struct roster *roster, const char *station, int *number)
{
    char name[HT_MAX_HOSTLIST_NAME + 2];

    snprintf(name, sizeof name, "%s", station);
    do
        *number = ht_names_find(&roster->names, WHOLE, name);
    while (*number < 0 && shorten(name));
    if (*number >= 0)
        return HIERTOPO_SUCCESS;

    int status = roster->has_short_names ? HIERTOPO_SUCCESS : enroll_short_names(roster);
    *number = ht_names_find(&roster->names, SHORTENED, station);
    return status;
}

static int find_seat(struct roster *roster, const char *file, const char *station,
                     struct seat *seat)
{
    const struct ht_topology *topology = roster->topology;
    int number;

    int status = find_name(roster, station, &number);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (number < 0 || !roster->seats)
        return ht_fail(HIERTOPO_ERR_FILE, "%s: host %s is missing: no %s%s%.80s has it", file,
                       station, ht_unit_noun(topology->kind), topology->name ? " of topology " : "",
                       topology->name ? topology->name : "");

    *seat = roster->seats[number];
    if (seat->rival >= 0)
        return ht_origin_fail(topology->units[roster->seats[seat->rival].unit].origin,
                              HIERTOPO_ERR_FILE, "host %s could be %s or %s", station,
                              ht_names_text(&roster->names, seat->host),
                              ht_names_text(&roster->names, seat->rival));
    return HIERTOPO_SUCCESS;
}

static void place_row(const struct ht_unit *unit, int position, int row, struct ht_wiring *wiring,
                      struct ht_fabric *fabric)
{
    const struct ht_region *region = unit->region;
    size_t first = (size_t)row * fabric->dimension_count;

    wiring->leaves[row] = ht_names_find(&wiring->switches, 0, unit->name);
    for (int d = 0; region && d < region->dimension_count; d++) {
        fabric->coordinates[first + d] = region->anchor[d] + position % region->sides[d];
        fabric->lengths[first + d] = region->dims[d];
        position /= region->sides[d];
    }
}

int ht_topology_seat(const struct ht_topology *topology, const char *file,
                     const struct ht_fabric_query *query, struct ht_wiring *wiring,
                     struct ht_fabric *fabric)
{
    struct roster roster = {.topology = topology};
    int status = ht_wiring_station_rows(wiring, query, topology->dimension_count, fabric);

    for (int i = 0; status == HIERTOPO_SUCCESS && i < topology->unit_count; i++)
        if (topology->units[i].nodes)
            status = enroll_unit(&roster, i, wiring);
    for (int row = 0; status == HIERTOPO_SUCCESS && row < query->station_count; row++) {
        struct seat seat;

        status = find_seat(&roster, file, query->stations[row].name, &seat);
        if (status == HIERTOPO_SUCCESS)
            place_row(&topology->units[seat.unit], seat.position, row, wiring, fabric);
    }
    ht_names_free(&roster.names);
    free(roster.seats);
    return status;
}
