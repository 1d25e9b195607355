/* Reads a placement file. */
#include "machine/placement.h"

#include "base/alloc.h"
#include "base/words.h"

#include <string.h>

#define MAX_NODES 16384
#define MAX_RANKS (1 << 26)
#define NOT_NAMED (-1)

struct parser {
    struct ht_placement *placement;
    bool with_devices;
    size_t rank_capacity;
    size_t node_capacity;
};

/* Puts the file and line before the message. */
static int at_line(const struct ht_placement *placement, long line, int status)
{
    if (status == HIERTOPO_SUCCESS)
        return status;
    return ht_fail(status, "%s:%ld: %s", placement->text.name, line, hiertopo_last_error());
}

static int add_node(struct parser *parser, const char *description)
{
    struct ht_placement *placement = parser->placement;

    if (placement->node_count == MAX_NODES)
        return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d different nodes", MAX_NODES);
    if (HT_RESERVE(placement->nodes, parser->node_capacity, placement->node_count + 1))
        return HIERTOPO_ERR_NOMEM;

    struct ht_placed_node *added =
        memset(placement->nodes + placement->node_count++, 0, sizeof *added);
    if (!*description)
        return ht_node_discover(parser->with_devices, &added->node);
    if (ht_format(&added->description, "%s", description))
        return HIERTOPO_ERR_NOMEM;
    return ht_node_read(description, parser->with_devices, &added->node);
}

/* Loads each description once. */
static int find_node(struct parser *parser, const char *description, int *index)
{
    const struct ht_placement *placement = parser->placement;

    for (*index = placement->node_count - 1; *index >= 0; --*index) {
        const char *known = placement->nodes[*index].description;
        if (strcmp(known ? known : "", description) == 0)
            return HIERTOPO_SUCCESS;
    }
    *index = placement->node_count;
    return add_node(parser, description);
}

static char *unquote(char *text)
{
    size_t length = strlen(text);

    if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static int find_named_node(struct parser *parser, const char *name, int *index)
{
    char *path;

    if (ht_node_is_synthetic(name))
        return find_node(parser, name, index);

    int status = ht_path_beside(parser->placement->text.name, name, &path);
    if (status == HIERTOPO_SUCCESS)
        status = find_node(parser, path, index);
    free(path);
    return status;
}

static int parse_line(struct parser *parser, char *line)
{
    struct ht_placement *placement = parser->placement;
    struct ht_placed_rank rank = {.node = NOT_NAMED, .line = placement->text.line};
    struct ht_cpuset binding;

    rank.host_name = ht_next_word(&line, HT_BLANKS);
    rank.cpus = ht_next_word(&line, HT_BLANKS);
    if (!rank.cpus)
        return ht_fail(HIERTOPO_ERR_FILE,
                       "expected HOST CPUS [NODE], with '-' for an unbound "
                       "rank's CPUS; found only '%s'",
                       rank.host_name);
    if (placement->size == MAX_RANKS)
        return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d ranks", MAX_RANKS);

    const char *node = unquote(ht_trim(line));
    int status = ht_cpuset_parse(rank.cpus, &binding);
    if (status == HIERTOPO_SUCCESS && *node)
        status = find_named_node(parser, node, &rank.node);
    if (status == HIERTOPO_SUCCESS)
        status = HT_RESERVE(placement->ranks, parser->rank_capacity, placement->size + 1);
    if (status == HIERTOPO_SUCCESS)
        placement->ranks[placement->size++] = rank;
    return status;
}

static int compare_by_name(const void *left, const void *right, void *context)
{
    const struct ht_placed_rank *ranks = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    int order = strcmp(ranks[a].host_name, ranks[b].host_name);

    return order ? order : a - b;
}

static void number_hosts(struct ht_placement *placement)
{
    struct ht_placed_rank *ranks = placement->ranks;
    int *sorted = placement->by_host;

    for (int rank = 0; rank < placement->size; rank++)
        sorted[rank] = rank;
    qsort_r(sorted, (size_t)placement->size, sizeof *sorted, compare_by_name, ranks);

    /* First each rank learns its host's lowest rank, and then that rank's host number. */
    for (int i = 0, lowest = sorted[0]; i < placement->size; i++) {
        if (strcmp(ranks[sorted[i]].host_name, ranks[lowest].host_name) != 0)
            lowest = sorted[i];
        ranks[sorted[i]].host = lowest;
    }
    for (int rank = 0; rank < placement->size; rank++) {
        int lowest = ranks[rank].host;
        ranks[rank].host = lowest == rank ? placement->host_count++ : ranks[lowest].host;
    }
}

void ht_placement_list_by_host(struct ht_placement *placement)
{
    for (int rank = 0; rank < placement->size; rank++)
        placement->host_start[placement->ranks[rank].host]++;
    for (int host = 0; host < placement->host_count; host++)
        placement->host_start[host + 1] += placement->host_start[host];
    for (int rank = placement->size - 1; rank >= 0; rank--)
        placement->by_host[--placement->host_start[placement->ranks[rank].host]] = rank;
}

static int group_by_host(struct ht_placement *placement)
{
    if (HT_ALLOC(placement->by_host, placement->size))
        return HIERTOPO_ERR_NOMEM;
    number_hosts(placement);
    if (HT_ALLOC(placement->host_start, placement->host_count + 1))
        return HIERTOPO_ERR_NOMEM;
    ht_placement_list_by_host(placement);
    return HIERTOPO_SUCCESS;
}

static int settle_rank(struct ht_placement *placement, int rank, int host_node)
{
    struct ht_placed_rank *placed = &placement->ranks[rank];
    struct ht_cpuset binding;

    if (placed->node == NOT_NAMED)
        placed->node = host_node;

    const struct ht_node *node = &placement->nodes[placed->node].node;
    if (placed->node != host_node && !ht_nodes_agree(node, &placement->nodes[host_node].node))
        return ht_fail(HIERTOPO_ERR_FILE, "an earlier line gives host '%s' another node",
                       placed->host_name);
    ht_cpuset_parse(placed->cpus, &binding);
    return ht_node_check_binding(node, &binding, rank);
}

/* A node that any line names serves the host's other lines too. */
static int settle_host(struct parser *parser, int host, const char *default_node)
{
    struct ht_placement *placement = parser->placement;
    const int *first = placement->by_host + placement->host_start[host];
    const int *end = placement->by_host + placement->host_start[host + 1];
    int node = NOT_NAMED;

    for (const int *rank = first; node == NOT_NAMED && rank < end; rank++)
        node = placement->ranks[*rank].node;

    int status = node == NOT_NAMED ? find_node(parser, default_node, &node) : HIERTOPO_SUCCESS;
    for (const int *rank = first; status == HIERTOPO_SUCCESS && rank < end; rank++)
        status =
            at_line(placement, placement->ranks[*rank].line, settle_rank(placement, *rank, node));
    return status;
}

int ht_placement_parse(struct ht_reader *text, const char *default_node, bool with_devices,
                       struct ht_placement *placement)
{
    struct parser parser = {.placement = placement, .with_devices = with_devices};
    int status = HIERTOPO_SUCCESS;

    *placement = (struct ht_placement){.text = *text};
    *text = (struct ht_reader){0};
    text = &placement->text;

    for (char *line; status == HIERTOPO_SUCCESS && (line = ht_reader_content(text, "#"));)
        status = at_line(placement, text->line, parse_line(&parser, line));
    if (status == HIERTOPO_SUCCESS && placement->size == 0)
        return ht_reader_fail(text, "no ranks; expected lines of HOST CPUS [NODE]");
    if (status == HIERTOPO_SUCCESS)
        status = group_by_host(placement);
    for (int host = 0; status == HIERTOPO_SUCCESS && host < placement->host_count; host++)
        status = settle_host(&parser, host, default_node);
    return status;
}

int ht_placement_read(const struct ht_options *options, bool with_devices,
                      struct ht_placement *placement)
{
    struct ht_reader text;

    *placement = (struct ht_placement){0};
    int status = ht_reader_open(&text, options->placement);
    if (status == HIERTOPO_SUCCESS)
        status = ht_placement_parse(&text, options->node, with_devices, placement);
    ht_reader_close(&text);
    return status;
}

void ht_placement_free(struct ht_placement *placement)
{
    for (int i = 0; i < placement->node_count; i++) {
        free(placement->nodes[i].description);
        ht_node_free(&placement->nodes[i].node);
    }
    free(placement->ranks);
    free(placement->nodes);
    free(placement->by_host);
    free(placement->host_start);
    ht_reader_close(&placement->text);
    *placement = (struct ht_placement){0};
}
