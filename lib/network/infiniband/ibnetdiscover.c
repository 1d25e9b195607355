/* The output of ibnetdiscover. It has a paragraph for each switch and adapter, with a line for each
 * port. Every cable is listed from both ends, so only the switches' paragraphs are needed:
 *
 *   Switch 36 "S-GUID"             # "DESCRIPTION" enhanced port 0 lid 7 lmc 0
 *   [1] "H-GUID"[1](GUID)          # "n1 mlx5_0" lid 12 4xHDR
 */
#include "base/alloc.h"
#include "base/words.h"
#include "network/infiniband/subnet.h"

#include <math.h>
#include <string.h>

#define MAX_SWITCHES 49151 /* the addresses of a subnet */
#define MAX_PORTS (1 << 22)
#define MAX_LANES 12
#define BYTES_PER_GIGABIT 125e6

/* What one lane carries after encoding. */
static const struct {
    const char *name;
    double gigabits;
} speeds[] = {
    {"SDR", 2},  {"DDR", 4},  {"QDR", 8},   {"FDR10", 10}, {"FDR", 14.0625 * 64 / 66},
    {"EDR", 25}, {"HDR", 50}, {"NDR", 100}, {"XDR", 200},
};

/* How the lines start that say nothing about cables. */
static const char *const other_lines[] = {
    "#",       "vendid=", "devid=",      "sysimgguid=", "switchguid=", "caguid=",
    "rtguid=", "Chassis", "Non-Chassis", "Hostname:",   "ibwarn:",
};

/* Its far end may be described further down. */
struct cable {
    int from;
    const char *to;
    double rate;
    long line;
};

struct parser {
    struct ht_reader *reader;
    struct ht_subnet *subnet;
    struct ht_names ids; /* of the switches, by number */
    int current;         /* the switch whose paragraph this is, or -1 */
    struct cable *cables;
    size_t cable_count, cable_capacity;
};

static bool is_other_line(const char *line)
{
    for (size_t i = 0; i < HT_COUNT(other_lines); i++)
        if (ht_after(other_lines[i], line))
            return true;
    /* A warning starts with its place in the source: src/query_smp.c:197; */
    return memmem(line, strcspn(line, HT_BLANKS), ".c:", strlen(".c:"));
}

/* After a prompt of any style. */
static bool is_the_command(const char *line)
{
    return memmem(line, strcspn(line, "\""), "ibnetdiscover", strlen("ibnetdiscover"));
}

/* With -l a node's line has a colon as its second word, and with -p it starts with CA or SW. */
static bool is_of_a_list(const char *line)
{
    const char *second = line + strcspn(line, HT_BLANKS);

    return strncmp(line, "CA ", 3) == 0 || strncmp(line, "SW ", 3) == 0 ||
           second[strspn(second, HT_BLANKS)] == ':';
}

bool ht_is_ibnetdiscover(const char *text)
{
    text = ht_past_comments(text);
    return strstr(text, "\nswitchguid=") || is_other_line(text) ||
           ht_starts_with_word(text, "Switch") || ht_starts_with_word(text, "Ca") ||
           ht_starts_with_word(text, "SW");
}

/* Cuts out the next text in quotes; NULL if there is none. */
static char *cut_quoted(char **cursor)
{
    char *start = strchr(*cursor, '"');
    char *end = start ? strchr(++start, '"') : NULL;

    if (!end)
        return NULL;
    *end = '\0';
    *cursor = end + 1;
    return start;
}

/* Finds a word such as 4xHDR. Old releases print none, and question marks stand for unknown. */
static int parse_rate(const struct ht_reader *reader, char *rest, double *rate)
{
    *rate = 0;
    for (char *word; (word = ht_next_word(&rest, HT_BLANKS));) {
        char *end;
        long lanes = strtol(word, &end, 10);

        if (end == word || *end != 'x' || strchr(word, '?'))
            continue;

        int speed = ht_find_name(end + 1, HT_TABLE(speeds));
        if (speed < 0 || lanes < 1 || lanes > MAX_LANES)
            return ht_reader_fail(reader, "\"%.80s\" is no width and speed, such as 4xHDR", word);
        *rate = round((double)lanes * speeds[speed].gigabits * BYTES_PER_GIGABIT);
    }
    return HIERTOPO_SUCCESS;
}

/* A managed switch calls itself "MF0;NAME:MODEL". Others all have their maker's description. */
static int add_switch(struct parser *parser, char *line)
{
    struct ht_network *network = parser->subnet->network;
    const char *id = cut_quoted(&line);
    char *name = cut_quoted(&line);
    int count = parser->ids.count;

    if (!id)
        return ht_reader_fail(parser->reader, "the switch has no id in quotes");
    if (count == MAX_SWITCHES)
        return ht_reader_fail(parser->reader, "there are more than %d switches", MAX_SWITCHES);
    HT_TRY(ht_names_add(&parser->ids, 0, id, &parser->current));
    if (parser->current < count)
        return ht_reader_fail(parser->reader, "switch %.80s is described twice", id);

    if (name && strchr(name, ';')) {
        name = strchr(name, ';') + 1;
        name[strcspn(name, ":")] = '\0';
    }
    if (name && *name)
        HT_TRY(ht_network_add_switch(network, 0, name, &parser->current));
    if (network->names.count == count)
        HT_TRY(ht_network_add_switch(network, 0, id, &parser->current));
    if (network->names.count == count)
        return ht_reader_fail(parser->reader, "%.80s names two switches", id);
    return HIERTOPO_SUCCESS;
}

/* An adapter is described as "HOST DEVICE", or by its maker's name if its host has not set that. */
static int add_host_port(struct parser *parser, char *description, double rate)
{
    struct ht_subnet *subnet = parser->subnet;
    struct ht_host_port port = {.leaf = parser->current, .rate = rate};

    if (!description || strcasestr(description, "Aggregation Node"))
        return HIERTOPO_SUCCESS; /* a part of the switch itself */

    const char *host = ht_next_word(&description, HT_BLANKS);
    HT_TRY(ht_names_add(&subnet->hosts.names, 0, host ? host : "", &port.host));
    HT_TRY(HT_RESERVE(subnet->ports, subnet->port_capacity, subnet->port_count + 1));
    subnet->ports[subnet->port_count++] = port;
    return HIERTOPO_SUCCESS;
}

static int add_port(struct parser *parser, char *line)
{
    struct cable cable = {parser->current, cut_quoted(&line), .line = parser->reader->line};
    char *description = cut_quoted(&line);

    if (!cable.to || (!description && strchr(line, '"')))
        return ht_reader_fail(parser->reader, "the port's line lacks a quote; is it cut short?");
    if (parser->cable_count + parser->subnet->port_count == MAX_PORTS)
        return ht_reader_fail(parser->reader, "there are more than %d ports", MAX_PORTS);
    HT_TRY(parse_rate(parser->reader, line, &cable.rate));
    if (*cable.to == 'H')
        return add_host_port(parser, description, cable.rate);
    if (*cable.to == 'S') {
        HT_TRY(HT_RESERVE(parser->cables, parser->cable_capacity, parser->cable_count + 1));
        parser->cables[parser->cable_count++] = cable;
    }
    return HIERTOPO_SUCCESS;
}

static int link_switches(const struct parser *parser)
{
    for (size_t i = 0; i < parser->cable_count; i++) {
        const struct cable *cable = &parser->cables[i];
        int to = ht_names_find(&parser->ids, 0, cable->to);

        if (to < 0)
            return ht_fail(HIERTOPO_ERR_FILE,
                           "%s:%ld: switch %.80s is not described; is the file cut short?",
                           parser->reader->name, cable->line, cable->to);
        if (cable->from < to)
            HT_TRY(ht_network_add_link(parser->subnet->network, cable->from, to, cable->rate));
    }
    return HIERTOPO_SUCCESS;
}

static int parse(struct parser *parser)
{
    for (char *line; (line = ht_reader_line(parser->reader));) {
        if (!*line || is_other_line(line) || is_the_command(line))
            continue;
        if (is_of_a_list(line))
            return ht_reader_fail(parser->reader,
                                  "this is a list: run ibnetdiscover without -l and -p");
        if (ht_starts_with_word(line, "Switch"))
            HT_TRY(add_switch(parser, line));
        else if (ht_starts_with_word(line, "Ca") || ht_starts_with_word(line, "Rt"))
            parser->current = -1;
        else if (*line == '[' && parser->current >= 0)
            HT_TRY(add_port(parser, line));
        else if (*line != '[')
            return ht_reader_fail(parser->reader, "ibnetdiscover prints no line like \"%.80s\"",
                                  line);
    }
    if (parser->ids.count == 0)
        return ht_fail(HIERTOPO_ERR_FILE, "%s describes no switch", parser->reader->name);
    return link_switches(parser);
}

int ht_subnet_read(struct ht_reader *reader, struct ht_subnet *subnet)
{
    struct parser parser = {.reader = reader, .subnet = subnet, .current = -1};
    int status = parse(&parser);

    ht_names_free(&parser.ids);
    free(parser.cables);
    return status;
}
