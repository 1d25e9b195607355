#include "machine/placement.h"

#include "base/alloc.h"
#include "base/foreign.h"
#include "base/words.h"

#define MAX_RANKS (1 << 26)

struct parser {
    struct ht_reader *text;
    hiertopo_machine *machine;
    bool with_devices;
    long *lines; /* by rank */
    size_t line_capacity;
};

static int load_named_node(const struct parser *parser, const char *name, int *index)
{
    HT_AUTO_FREE char *path = NULL;

    if (!ht_node_is_synthetic(name))
        HT_TRY(ht_path_beside(parser->text->name, name, &path));

    return ht_machine_load_node(parser->machine, path ? path : name, parser->with_devices, index);
}

/* The binding is kept as it is written, until the host's node is known. */
static int parse_line(struct parser *parser, char *line)
{
    hiertopo_machine *machine = parser->machine;
    const int rank = machine->size;
    const char *host = ht_next_word(&line, HT_BLANKS);
    const char *cpus = ht_next_word(&line, HT_BLANKS);
    struct ht_process process;

    if (!cpus)
        return ht_fail(HIERTOPO_ERR_FILE,
                       "expected HOST CPUS [NODE], with '-' for an unbound "
                       "rank's CPUS; found only '%s'",
                       host);
    if (rank == MAX_RANKS)
        return ht_fail(HIERTOPO_ERR_LIMIT, "more than %d ranks", MAX_RANKS);

    const char *node = ht_unquote(ht_trim(line));
    process.bound = true;
    process.place = (struct ht_place){.rank = rank, .world_rank = rank, .node = HT_ABSENT};
    HT_TRY(ht_cpuset_parse(cpus, &process.cpus));
    if (*node)
        HT_TRY(load_named_node(parser, node, &process.place.node));
    HT_TRY(ht_names_add(&machine->hosts, 0, host, &process.place.host));
    HT_TRY(HT_RESERVE(parser->lines, parser->line_capacity, rank + 1));
    parser->lines[rank] = parser->text->line;
    HT_TRY(ht_machine_resize(machine, rank + 1));
    return ht_machine_put(machine, rank, &process);
}

static int settle_rank(hiertopo_machine *machine, int rank, int host_node)
{
    struct ht_place *place = &machine->places[rank];
    struct ht_cpuset binding;

    if (place->node == HT_ABSENT)
        place->node = host_node;

    const struct ht_node *node = ht_rank_node(machine, rank);
    if (place->node != host_node && !ht_nodes_agree(node, &machine->nodes[host_node].node))
        return ht_fail(HIERTOPO_ERR_FILE, "an earlier line gives host '%s' another node",
                       ht_host_name(machine, place->host));
    ht_machine_binding(machine, rank, &binding);
    HT_TRY(ht_node_check_binding(node, &binding, rank));
    return ht_machine_bind(machine, rank, &binding);
}

/* A node that any line names serves the host's other lines too. */
static int settle_host(const struct parser *parser, int host)
{
    hiertopo_machine *machine = parser->machine;
    int node = HT_ABSENT;
    int count;
    const int *ranks = ht_host_ranks(machine, host, &count);

    for (int i = 0; node == HT_ABSENT && i < count; i++)
        node = machine->places[ranks[i]].node;
    if (node == HT_ABSENT)
        HT_TRY(ht_machine_load_node(machine, machine->options.node, parser->with_devices, &node));
    for (int i = 0; i < count; i++)
        HT_TRY(ht_at_origin((struct ht_origin){parser->text->name, parser->lines[ranks[i]]},
                            settle_rank(machine, ranks[i], node)));
    return HIERTOPO_SUCCESS;
}

static int parse(struct parser *parser)
{
    HT_TRY(
        ht_refuse_foreign(parser->text, "a placement; write one with 'hiertopo show --save DIR'"));
    for (char *line; (line = ht_reader_content(parser->text, "#"));)
        HT_TRY(ht_at_origin((struct ht_origin){parser->text->name, parser->text->line},
                            parse_line(parser, line)));
    if (!parser->lines)
        return ht_reader_fail(parser->text, "no ranks; expected lines of HOST CPUS [NODE]");
    HT_TRY(ht_machine_index(parser->machine));
    for (int host = 0; host < parser->machine->hosts.count; host++)
        HT_TRY(settle_host(parser, host));
    return HIERTOPO_SUCCESS;
}

int ht_placement_parse(struct ht_reader *text, bool with_devices, hiertopo_machine *machine)
{
    struct parser parser = {.text = text, .machine = machine, .with_devices = with_devices};

    int status = parse(&parser);
    free(parser.lines);
    return status;
}

int ht_placement_read(bool with_devices, hiertopo_machine *machine)
{
    HT_AUTO(ht_reader_close) struct ht_reader text = {0};

    HT_TRY(ht_reader_open(&text, machine->options.placement));
    return ht_placement_parse(&text, with_devices, machine);
}

int ht_placement_select(hiertopo_machine *world, int count, const int world_ranks[],
                        hiertopo_machine *machine)
{
    HT_TRY(ht_machine_resize(machine, count));
    for (int rank = 0; rank < count; rank++) {
        struct ht_process process;

        if (world_ranks[rank] >= world->size)
            return ht_fail(HIERTOPO_ERR_FILE, "%s has no line for rank %d of another world",
                           world->options.placement, world_ranks[rank]);
        ht_machine_get(world, world_ranks[rank], &process);
        process.place.rank = rank;
        HT_TRY(ht_names_add(&machine->hosts, 0, ht_host_name(world, process.place.host),
                            &process.place.host));
        HT_TRY(ht_machine_put(machine, rank, &process));
    }
    machine->nodes = world->nodes;
    machine->node_count = world->node_count;
    machine->node_capacity = world->node_capacity;
    world->nodes = NULL;
    world->node_count = 0;
    return ht_machine_index(machine);
}
