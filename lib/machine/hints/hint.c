#include "machine/hints/hint.h"

#include "base/status.h"
#include "base/words.h"
#include "machine/devices/device.h"
#include "machine/hints/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz_.-" HT_DIGITS
#define HWLOC_PREFIX "hwloc://"

#define malformed(...) ht_fail(HIERTOPO_ERR_HINT, __VA_ARGS__)

static bool is_made_of(const char *text, const char *letters)
{
    return *text && !text[strspn(text, letters)];
}

static int parse_number(const char *argument, struct ht_hint *hint)
{
    int64_t least = hint->number;

    if (!ht_parse_integer(argument, least, INT64_MAX, &hint->number))
        return malformed("'%.64s' is not a whole number from %" PRId64, argument, least);
    return HIERTOPO_SUCCESS;
}

static int parse_bytes(const char *argument, struct ht_hint *hint)
{
    static const char *const units[] = {"",    "",  "B",  "K",   "KB", "KiB", "M",  "MB",
                                        "MiB", "G", "GB", "GiB", "T",  "TB",  "TiB"};
    const char *unit = argument + strspn(argument, HT_DIGITS);
    int found = ht_find_name(unit + strspn(unit, HT_BLANKS), HT_TABLE(units));
    int shift = found / 3 * 10;
    unsigned long long count = strtoull(argument, NULL, 10);

    if (found < 0 || count < 1 || count > (uint64_t)INT64_MAX >> shift)
        return malformed("'%.64s' is not a size such as 1610612736, 1536M or 2G", argument);
    hint->number = (int64_t)(count << shift);
    return HIERTOPO_SUCCESS;
}

/* A hexadecimal number up to `most`, and the mark that ends it. */
static bool take_hex(const char **text, unsigned most, char mark, unsigned *value)
{
    size_t length = strspn(*text, HT_DIGITS "abcdefABCDEF");

    if (length < 1 || length > 8 || (*text)[length] != mark)
        return false;
    *value = (unsigned)strtoul(*text, NULL, 16);
    *text += length + 1;
    return *value <= most;
}

/* lspci leaves the domain out, and nvidia-smi gives it eight digits. */
static int parse_bus_id(const char *argument, struct ht_hint *hint)
{
    const char *text = argument;
    bool has_domain = strchr(text, ':') != strrchr(text, ':');
    unsigned domain = 0;
    unsigned bus;
    unsigned slot;
    unsigned function;

    if ((has_domain && !take_hex(&text, UINT32_MAX, ':', &domain)) ||
        !take_hex(&text, 0xff, ':', &bus) || !take_hex(&text, 0x1f, '.', &slot) ||
        !take_hex(&text, 7, '\0', &function))
        return malformed("'%.64s' is not a bus id such as 0000:3b:00.0", argument);
    snprintf(hint->text, sizeof hint->text, HT_BUS_ID_FORMAT, domain, bus, slot, function);
    return HIERTOPO_SUCCESS;
}

static int parse_device_name(const char *argument, struct ht_hint *hint)
{
    for (size_t i = 0; argument[i]; i++)
        hint->text[i] = (char)tolower((unsigned char)argument[i]);
    if (!is_made_of(hint->text, NAME_LETTERS))
        return malformed("'%.64s' is not a device name such as mlx5_0", argument);
    return HIERTOPO_SUCCESS;
}

static int parse_directory(const char *argument, struct ht_hint *hint)
{
    size_t length = strlen(argument);

    while (length > 1 && argument[length - 1] == '/')
        length--;
    memcpy(hint->text, argument, length);
    return HIERTOPO_SUCCESS;
}

static int parse_argument(const char *argument, struct ht_hint *hint)
{
    switch (hint->rule) {
    case HT_RULE_MIN_MEMORY:
        return parse_bytes(argument, hint);
    case HT_RULE_BUS_ID:
        return parse_bus_id(argument, hint);
    case HT_RULE_DEVICE_NAME:
        return parse_device_name(argument, hint);
    case HT_RULE_FILESYSTEM:
        return parse_directory(argument, hint);
    default:
        return parse_number(argument, hint);
    }
}

/* Of two rows with the name, the one that agrees on having an argument. NULL if there is none. */
static const struct ht_hint_row *find_row(const char *name, bool with_argument)
{
    const struct ht_hint_row *found = NULL;

    for (const struct ht_hint_row *row = ht_hint_table; row < ht_hint_table + HT_HINT_ROWS; row++)
        for (int i = 0; i < HT_HINT_SYNONYMS && row->names[i]; i++)
            if (strcasecmp(name, row->names[i]) == 0 &&
                (!found || with_argument == (row->argument != NULL)))
                found = row;
    return found;
}

static bool is_hwloc_type(const struct ht_hint_row *row)
{
    return row->rule == HT_RULE_HOST || row->rule == HT_RULE_OBJECT;
}

static int unknown(const char *name, bool only_hwloc_types)
{
    const char *names[HT_HINT_ROWS * HT_HINT_SYNONYMS + HT_DEVICE_FAMILIES];
    size_t count = 0;

    for (const struct ht_hint_row *row = ht_hint_table; row < ht_hint_table + HT_HINT_ROWS; row++)
        for (int i = 0; i < HT_HINT_SYNONYMS && row->names[i]; i++)
            if (!only_hwloc_types || is_hwloc_type(row))
                names[count++] = row->names[i];
    for (int i = 0; i < HT_DEVICE_FAMILIES && !only_hwloc_types; i++)
        names[count++] = ht_device_families[i];

    bool could_be_device = !only_hwloc_types && isdigit((unsigned char)name[strlen(name) - 1]);
    return malformed("unknown name; the nearest is '%s'%s",
                     ht_nearest_name(name, names, count, sizeof *names),
                     could_be_device ? "; for a device, put 'device:' before its name" : "");
}

static int take_row(const struct ht_hint_row *row, const char *argument, struct ht_hint *hint)
{
    hint->rule = row->rule;
    hint->number = row->number;
    if (!row->argument)
        return argument ? malformed("'%s' takes no argument", row->names[0]) : HIERTOPO_SUCCESS;
    if (!argument || !*argument)
        return malformed("the argument of '%s:%s' is missing", row->names[0], row->argument);
    return parse_argument(argument, hint);
}

static bool is_device_name(const char *name)
{
    for (int i = 0; i < HT_DEVICE_FAMILIES; i++) {
        const char *rest = ht_after(ht_device_families[i], name);
        if (rest && (!*rest || strpbrk(rest, HT_DIGITS)))
            return true;
    }
    return false;
}

static int parse_trimmed(char *text, struct ht_hint *hint)
{
    const char *type = ht_after(HWLOC_PREFIX, text);
    if (type) {
        const struct ht_hint_row *row = find_row(type, false);
        return row && is_hwloc_type(row) ? take_row(row, NULL, hint) : unknown(type, true);
    }

    const char *name = ht_trim(strsep(&text, ":"));
    const char *argument = text ? ht_trim(text) : NULL;
    const char *gpu_number = ht_after("gpu", name);
    const struct ht_hint_row *row = find_row(name, argument != NULL);

    if (row)
        return take_row(row, argument, hint);
    if (!argument && gpu_number && is_made_of(gpu_number, HT_DIGITS))
        return take_row(find_row("gpu", true), gpu_number, hint);
    if (!argument && is_device_name(name))
        return take_row(find_row("device", true), name, hint);
    if (is_device_name(name))
        return malformed("the device name '%.64s' takes no argument", name);
    return *name ? unknown(name, false) : malformed("it needs a name, such as 'socket'");
}

int ht_hint_parse(const char *text, struct ht_hint *hint)
{
    char copy[HT_HINT_SIZE];

    memset(hint, 0, sizeof *hint);
    if (!text)
        return HIERTOPO_SUCCESS;
    if (strlen(text) >= sizeof copy)
        return malformed("hint '%.64s...' is longer than %zu bytes", text, sizeof copy - 1);
    memcpy(copy, text, strlen(text) + 1);

    int status = parse_trimmed(ht_trim(copy), hint);
    if (status == HIERTOPO_SUCCESS)
        return status;
    memset(hint, 0, sizeof *hint);
    return malformed("hint '%.200s': %s", text, hiertopo_last_error());
}

bool ht_hint_equal(const struct ht_hint *a, const struct ht_hint *b)
{
    return a->rule == b->rule && a->number == b->number && strcmp(a->text, b->text) == 0;
}

const char *ht_hint_name(const struct ht_hint *hint, char *name, size_t size)
{
    snprintf(name, size, "NULL");
    for (const struct ht_hint_row *row = ht_hint_table; row < ht_hint_table + HT_HINT_ROWS; row++) {
        if (row->rule != hint->rule || (!row->argument && row->number != hint->number))
            continue;
        if (!row->argument)
            snprintf(name, size, "%s", row->names[0]);
        else if (hint->rule == HT_RULE_DEVICE_NAME && is_device_name(hint->text))
            snprintf(name, size, "%s", hint->text);
        else if (*hint->text)
            snprintf(name, size, "%s:%s", row->names[0], hint->text);
        else
            snprintf(name, size, "%s:%" PRId64, row->names[0], hint->number);
        break;
    }
    return name;
}
