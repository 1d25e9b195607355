/* hiertopo split: prints the groups that a hint makes. */
#include "base/alloc.h"
#include "cli/text.h"
#include "comm/gather.h"
#include "comm/split/color.h"
#include "job/machine.h"
#include "machine/devices/device.h"
#include "machine/hints/table.h"

struct split {
    struct ht_hint hint;
    struct ht_machine machine; /* all zero for `filesystem`, but for `silent` */
    int size;
    struct ht_verdict *verdicts;
    int *ranks;       /* group by group, and then those in none, reason by reason */
    bool *host_named; /* by host; false between groups */
};

/* A group, or the ranks that are in none for one reason. */
struct part {
    const int *ranks;
    int count;
    enum ht_why why;
};

/* Only running processes can tell which of them see the same directory. */
static int ask_processes(struct split *split)
{
    struct ht_gathered all = {0};
    struct ht_site site = {0};
    struct ht_verdict mine;
    struct ht_comm comm;

    MPI_Init(NULL, NULL);
    int status = ht_comm_open(MPI_COMM_WORLD, MPI_INFO_NULL, &comm);
    if (status == HIERTOPO_SUCCESS)
        status = ht_site_open(&comm, 0, &site);
    if (status == HIERTOPO_SUCCESS)
        status = ht_hint_color(&site, &split->hint, false, &mine);
    if (status == HIERTOPO_SUCCESS)
        status = ht_gather(&comm, comm.mpi, &mine, 1, sizeof mine, &all);

    split->machine.silent = comm.rank != 0;
    split->size = comm.size;
    split->verdicts = all.items;
    all.items = NULL;
    ht_gathered_free(&all);
    ht_site_close(&site);
    ht_comm_close(&comm);
    MPI_Finalize();
    return split->machine.silent ? HIERTOPO_SUCCESS : status;
}

static int ask_machine(const struct ht_arguments *arguments, struct split *split)
{
    struct ht_machine *machine = &split->machine;
    int wants = ht_hint_needs_devices(&split->hint) ? HT_MACHINE_DEVICES : 0;

    int status = ht_machine_open(arguments, wants, machine);
    if (status != HIERTOPO_SUCCESS || machine->silent)
        return status;
    split->size = machine->placement.size;
    status = HT_ALLOC(split->verdicts, split->size);
    if (status != HIERTOPO_SUCCESS)
        return status;
    return ht_group_placement(&split->hint, &machine->placement, &machine->job, &arguments->options,
                              split->verdicts);
}

static int compare_parts(const struct ht_verdict *a, const struct ht_verdict *b)
{
    return a->why != b->why ? a->why - b->why : a->color - b->color;
}

static int compare_ranks(const void *left, const void *right, void *context)
{
    const struct ht_verdict *verdicts = context;
    int a = *(const int *)left;
    int b = *(const int *)right;
    int order = compare_parts(&verdicts[a], &verdicts[b]);

    return order ? order : a - b;
}

/* Steps *part, which is all zero at first, to the next one. */
static bool next_part(const struct split *split, struct part *part)
{
    const int *end = split->ranks + split->size;

    part->ranks = part->ranks ? part->ranks + part->count : split->ranks;
    if (part->ranks == end)
        return false;

    const struct ht_verdict *first = &split->verdicts[*part->ranks];
    part->why = first->why;
    part->count = 1;
    while (part->ranks + part->count < end &&
           compare_parts(first, &split->verdicts[part->ranks[part->count]]) == 0)
        part->count++;
    return true;
}

/* NULL unless the hint assigns devices. */
static const struct ht_device *device_of(const struct split *split, int rank)
{
    if (split->hint.rule != HT_RULE_GPU && split->hint.rule != HT_RULE_NIC)
        return NULL;

    const struct ht_place *place = &split->machine.job.places[rank];
    const struct ht_node *node = ht_rank_node(&split->machine.placement, rank);
    return &node->devices[split->hint.rule == HT_RULE_GPU ? place->gpu : place->nic];
}

static void print_hosts(const struct split *split, const struct part *part, const char *separator,
                        void (*print)(FILE *, const char *))
{
    const struct ht_placement *placement = &split->machine.placement;

    for (int i = 0; i < part->count; i++) {
        int host = placement->ranks[part->ranks[i]].host;
        if (split->host_named[host])
            continue;
        split->host_named[host] = true;
        fputs(i ? separator : "", stdout);
        print(stdout, ht_host_name(placement, host));
    }
    for (int i = 0; i < part->count; i++)
        split->host_named[placement->ranks[part->ranks[i]].host] = false;
}

static void print_group(const struct split *split, const struct part *part)
{
    const struct ht_device *device = device_of(split, *part->ranks);

    if (split->machine.placement.size) {
        fputs(" on ", stdout);
        print_hosts(split, part, ",", ht_print_plain);
    }
    if (device) {
        printf(", %s %d at %s%s", ht_device_kind_name(device->kind), device->number, device->bus_id,
               *device->names ? " (" : "");
        ht_print_plain(stdout, device->names);
        fputs(*device->names ? ")" : "", stdout);
    }
}

static void print_lines(const struct split *split)
{
    int number = 0;

    for (struct part part = {0}; next_part(split, &part);) {
        if (part.why)
            printf("null: rank%s ", ht_plural(part.count));
        else
            printf("group %d: rank%s ", number++, ht_plural(part.count));
        ht_print_ranks(stdout, part.ranks, part.count);
        if (part.why)
            printf(": %s", ht_why_text(part.why));
        else
            print_group(split, &part);
        putchar('\n');
    }
}

static void print_json_group(const struct split *split, const struct part *part)
{
    const struct ht_device *device = device_of(split, *part->ranks);

    if (split->machine.placement.size) {
        fputs(", \"hosts\": [", stdout);
        print_hosts(split, part, ", ", ht_print_json);
        putchar(']');
    }
    if (device) {
        printf(", \"device\": {\"number\": %d, \"bus_id\": \"%s\", \"names\": ", device->number,
               device->bus_id);
        ht_print_json(stdout, device->names);
        putchar('}');
    }
}

static void print_json_parts(const struct split *split, bool groups)
{
    const char *separator = "";

    printf(",\n \"%s\": [", groups ? "groups" : "null");
    for (struct part part = {0}; next_part(split, &part);) {
        if (groups != !part.why)
            continue;
        printf("%s\n  {\"ranks\": ", separator);
        ht_print_json_ints(stdout, part.ranks, part.count);
        if (groups)
            print_json_group(split, &part);
        else
            printf(", \"why\": \"%s\"", ht_why_text(part.why));
        putchar('}');
        separator = ",";
    }
    putchar(']');
}

static void print_json(const struct split *split)
{
    char name[HT_HINT_SIZE];

    fputs("{\"hint\": ", stdout);
    ht_print_json(stdout, ht_hint_name(&split->hint, name, sizeof name));
    print_json_parts(split, true);
    print_json_parts(split, false);
    puts("}");
}

static int print_split(struct split *split, bool as_json)
{
    if (HT_ALLOC(split->ranks, split->size) ||
        HT_ALLOC(split->host_named, split->machine.placement.host_count))
        return HIERTOPO_ERR_NOMEM;
    for (int rank = 0; rank < split->size; rank++)
        split->ranks[rank] = rank;
    qsort_r(split->ranks, (size_t)split->size, sizeof *split->ranks, compare_ranks,
            split->verdicts);
    if (as_json)
        print_json(split);
    else
        print_lines(split);
    return HIERTOPO_SUCCESS;
}

static int run(const struct ht_arguments *arguments)
{
    struct split split = {0};

    if (ht_flag_text(arguments, "list")) {
        ht_hint_table_print(stdout);
        return HIERTOPO_SUCCESS;
    }
    if (arguments->operand_count == 0)
        return ht_usage_error("a hint is missing; --list prints them all");

    int status = ht_hint_parse(arguments->operands[0], &split.hint);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (split.hint.rule == HT_RULE_FILESYSTEM && !ht_machine_is_described(arguments))
        status = ask_processes(&split);
    else
        status = ask_machine(arguments, &split);
    if (status == HIERTOPO_SUCCESS && !split.machine.silent)
        status = print_split(&split, ht_flag_text(arguments, "json") != NULL);

    free(split.host_named);
    free(split.ranks);
    free(split.verdicts);
    ht_machine_free(&split.machine);
    return status;
}

const struct ht_command ht_split_command = {
    .name = "split",
    .operands = "HINT",
    .least_operands = 0,
    .most_operands = 1,
    .summary = "Print the groups that hiertopo_split_by_hint() makes of a job.\n"
               "That is the running job under mpiexec, or else the one that the flags describe.",
    .examples = "  mpiexec -n 16 -bind-to core hiertopo split socket\n"
                "  hiertopo split gpu --hosts 2 --ranks-per-host 8 --node n.xml\n",
    .flags =
        {
            HT_MACHINE_FLAGS,
            HT_RANKS_FLAG,
            {"json", NULL, "print the groups as JSON", 0},
            {"list", NULL, "print the table of hints", 0},
            {.name = "verbose"},
        },
    .run = run,
};
