#include "base/alloc.h"
#include "base/integers.h"
#include "cli/text.h"
#include "machine/devices/device.h"
#include "outline/outline.h"

struct printer {
    const struct ht_outline *outline;
    FILE *file;
    bool fold;
    bool *folded; /* by item */

    /* What the current line stands for. */
    int *ranks;
    int rank_count;
    const char **names;
    int name_count;
};

static const struct ht_device *device_of(const struct printer *printer, const struct ht_item *item)
{
    return ht_host_node(printer->outline->machine, item->host)->devices + item->index;
}

static void collect_ranks(struct printer *printer, const struct ht_item *item)
{
    const struct ht_item *items = printer->outline->items;

    if (item->type == HT_ITEM_RANK)
        printer->ranks[printer->rank_count++] = item->index;
    for (int child = item->first_child; child; child = items[child].next)
        collect_ranks(printer, &items[child]);
}

static void collect_users(struct printer *printer, const struct ht_item *device)
{
    const hiertopo_machine *machine = printer->outline->machine;
    int count;
    const int *ranks = ht_host_ranks(machine, device->host, &count);

    for (int i = 0; i < count; i++) {
        const struct ht_place *place = &machine->places[ranks[i]];
        if (place->gpu == device->index || place->nic == device->index)
            printer->ranks[printer->rank_count++] = ranks[i];
    }
}

/* NULL for an item that has only a number. */
static const char *name_of(const struct printer *printer, const struct ht_item *item)
{
    const hiertopo_machine *machine = printer->outline->machine;

    if (item->type == HT_ITEM_SWITCH)
        return machine->network.groups[item->index].name;
    if (item->type == HT_ITEM_HOST)
        return ht_host_name(machine, item->index);
    if (item->type != HT_ITEM_DEVICE)
        return NULL;

    const struct ht_device *device = device_of(printer, item);
    return *device->names ? device->names : device->bus_id;
}

static const char *noun_of(const struct printer *printer, const struct ht_item *item)
{
    for (int i = 0; item->type == HT_ITEM_PART && i < HT_PART_COUNT; i++)
        if ((int)ht_parts[i].kind == item->kind)
            return ht_parts[i].name;
    if (item->type == HT_ITEM_DEVICE)
        return ht_device_kind_name(device_of(printer, item)->kind);
    if (item->type == HT_ITEM_SWITCH)
        return printer->outline->machine->network.dimension_count ? "torus" : "switch";
    return item->type == HT_ITEM_HOST ? "host" : "rank";
}

/* Ends the line with the ranks that were collected. */
static void print_ranks(struct printer *printer, enum ht_item_type type)
{
    qsort(printer->ranks, (size_t)printer->rank_count, sizeof *printer->ranks, ht_compare_ints);
    if (type == HT_ITEM_RANK)
        fputs(": ", printer->file);
    else if (printer->rank_count > 0)
        fprintf(printer->file, ": rank%s ", ht_plural(printer->rank_count));
    ht_print_some_ranks(printer->file, printer->ranks, printer->rank_count,
                        printer->fold ? HT_SHORT_LIST : INT_MAX);
    fputc('\n', printer->file);
    printer->rank_count = 0;
}

static void print_rank(const struct printer *printer, int rank)
{
    const struct ht_binding *binding = &printer->outline->bindings[rank];
    struct ht_cpuset cpus;

    fprintf(printer->file, "%d: ", rank);
    if (!binding->has[HT_UNBOUND]) {
        fprintf(printer->file, "processor%s ", ht_plural(binding->cpu_count));
        ht_machine_binding(printer->outline->machine, rank, &cpus);
        ht_cpuset_print(&cpus, printer->file);
    }
    for (int fault = 0; fault < HT_FAULT_COUNT; fault++)
        if (binding->has[fault])
            fprintf(printer->file, "%s%s", fault == HT_UNBOUND ? "" : ", ",
                    ht_fault_texts[fault].name);
    fputc('\n', printer->file);
}

static void print_part(const struct printer *printer, const struct ht_item *part)
{
    fprintf(printer->file, "%d", part->index);
    for (int i = 0; i < HT_PART_COUNT; i++)
        if ((int)ht_parts[i].kind != part->kind && (part->kinds >> ht_parts[i].kind & 1))
            fprintf(printer->file, " + %s", ht_parts[i].name);
}

static void print_device(const struct printer *printer, const struct ht_device *device)
{
    fprintf(printer->file, "%d (%s%s", device->number, device->bus_id,
            *device->bus_id && *device->names ? " " : "");
    ht_print_plain(printer->file, device->names);
    fputc(')', printer->file);
}

static void print_item(struct printer *printer, const struct ht_item *item, int depth)
{
    const hiertopo_machine *machine = printer->outline->machine;

    fprintf(printer->file, "%*s%s ", 2 * depth, "", noun_of(printer, item));
    if (item->type == HT_ITEM_RANK) {
        print_rank(printer, item->index);
        return;
    }

    if (item->type == HT_ITEM_PART)
        print_part(printer, item);
    else if (item->type == HT_ITEM_DEVICE)
        print_device(printer, device_of(printer, item));
    else
        ht_print_plain(printer->file, name_of(printer, item));
    for (int d = 0; item->type == HT_ITEM_HOST && d < machine->network.dimension_count; d++)
        fprintf(printer->file, "%s%d", d ? "," : " at ",
                ht_network_endpoint(&machine->network, ht_host_leader(machine, item->index))
                    ->coordinates[d]);

    (item->type == HT_ITEM_DEVICE ? collect_users : collect_ranks)(printer, item);
    print_ranks(printer, item->type);
}

/* One line for the later siblings that are like this item. Devices in use each keep their own. */
static void fold_repeats(struct printer *printer, const struct ht_item *item, int depth)
{
    const struct ht_item *items = printer->outline->items;
    const char *noun = noun_of(printer, item);
    int count = 0;

    printer->name_count = 0;
    for (int other = item->next; other && !item->users; other = items[other].next) {
        if (items[other].shape != item->shape)
            continue;
        printer->folded[other] = true;
        count++;
        collect_ranks(printer, &items[other]);
        if (name_of(printer, item))
            printer->names[printer->name_count++] = name_of(printer, &items[other]);
    }
    if (count == 0)
        return;

    fprintf(printer->file, "%*s%d more %s%s like it", 2 * depth, "", count, noun,
            count > 1 && item->type == HT_ITEM_SWITCH ? "es" : ht_plural(count));
    if (printer->name_count > 0) {
        fputs(", ", printer->file);
        ht_print_some_names(printer->file, printer->names, printer->name_count, HT_SHORT_LIST);
    }
    print_ranks(printer, item->type);
}

static void print_children(struct printer *printer, const struct ht_item *parent, int depth)
{
    const struct ht_item *items = printer->outline->items;

    for (int child = parent->first_child; child; child = items[child].next) {
        if (printer->folded[child])
            continue;
        print_item(printer, &items[child], depth);
        print_children(printer, &items[child], depth + 1);
        if (printer->fold)
            fold_repeats(printer, &items[child], depth);
    }
}

int ht_outline_print(const struct ht_outline *outline, bool fold, FILE *file)
{
    HT_AUTO_FREE bool *folded = NULL;
    HT_AUTO_FREE const char **names = NULL;
    HT_AUTO_FREE int *ranks = NULL;

    HT_TRY(HT_ALLOC(folded, outline->count));
    HT_TRY(HT_ALLOC(names, outline->count));
    HT_TRY(HT_ALLOC(ranks, outline->machine->size));
    print_children(&(struct printer){outline, file, fold, folded, ranks, .names = names},
                   outline->items, 0);
    return HIERTOPO_SUCCESS;
}
