/* Taking one address apart. */
#include "machine/network/address.h"

#include "base/alloc.h"
#include "base/words.h"
#include "machine/network/topology.h"

#include <string.h>

static int count_of(const char *text, char mark)
{
    int count = 0;

    for (; *text; text++)
        count += *text == mark;
    return count;
}

/* The dot before the node's name, which may hold dots itself; NULL if there is none. */
static char *dot_before_node(char *text, const char *host, int level_count)
{
    char *last = strrchr(text, '.');
    char *found = last;
    size_t label = strcspn(host, ".");

    if (count_of(text, '.') == level_count)
        return last;
    for (char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
        if (strcmp(dot + 1, host) == 0)
            return dot;
        if (strcspn(dot + 1, ".") == label && strncmp(dot + 1, host, label) == 0)
            found = dot;
    }
    return found;
}

/* "NAME:X:Y:Z", from its end. */
static bool cut_coordinates(int count, struct ht_address *address)
{
    for (int d = count - 1; d >= 0; d--) {
        char *colon = strrchr(address->text, ':');
        int64_t value;

        if (!colon || !ht_parse_integer(colon + 1, 0, HT_MAX_TORUS_SIDE - 1, &value))
            return false;
        *colon = '\0';
        address->coordinates[d] = (int)value;
    }
    address->dimension_count = count;
    return true;
}

/* As the dots of "switch.2.1" and "switch.2.[1-3]" do. */
static bool precedes_number(const char *dot)
{
    return dot[1] && strchr("0123456789[", dot[1]);
}

/* Whether the path falls into `count` fields at every `stride`-th dot. */
static bool cut_fields(int count, int stride, bool keep_numbers, struct ht_address *address)
{
    char *cuts[HT_MAX_SWITCH_LEVELS];
    int dots = 0;

    for (char *dot = strchr(address->text, '.'); dot; dot = strchr(dot + 1, '.'))
        if (!(keep_numbers && precedes_number(dot)) && ++dots % stride == 0 &&
            dots / stride < count)
            cuts[dots / stride] = dot;
    if (dots + 1 != count * stride)
        return false;

    address->level_count = count;
    address->levels[count - 1] = address->text;
    for (int i = 1; i < count; i++) {
        *cuts[i] = '\0';
        address->levels[count - 1 - i] = cuts[i] + 1;
    }
    return true;
}

/* Slurm does not escape dots in names. They are taken to come before numbers, or else to be equally
 * many in each name. */
static void cut_path(int count, struct ht_address *address)
{
    int pieces = count_of(address->text, '.') + 1;

    if (pieces < count || cut_fields(count, 1, false, address) ||
        cut_fields(count, 1, true, address) || cut_fields(count, pieces / count, false, address))
        return;
    address->level_count = 1;
    address->levels[0] = address->text;
    address->is_vague = true;
}

int ht_address_parse(const struct ht_station *station, struct ht_address *address)
{
    int level_count = count_of(*station->pattern ? station->pattern : station->address, '.');
    int dimension_count = count_of(station->pattern, ':');

    *address = (struct ht_address){0};
    if (level_count == 0 || level_count > HT_MAX_SWITCH_LEVELS ||
        dimension_count > HT_MAX_TORUS_DIMENSIONS || (dimension_count > 0 && level_count > 1))
        return HIERTOPO_SUCCESS;

    int status = ht_format(&address->text, "%s", station->address);
    if (status != HIERTOPO_SUCCESS)
        return status;

    char *dot = dot_before_node(address->text, station->name, level_count);
    if (dot) {
        *dot = '\0';
        if (cut_coordinates(dimension_count, address))
            cut_path(level_count, address);
    }
    return HIERTOPO_SUCCESS;
}
