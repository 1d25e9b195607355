#include "map/divide/task.h"

#include "base/alloc.h"
#include "map/order.h"

#include <string.h>

/* The start of a block. The arrays follow, the widest first. */
struct shape {
    int count;
    int level_count;
    int host_levels;
    size_t arc_count;
    int64_t total_weight;
    int64_t costs[HT_MAX_LEVELS];
};

/* A task is no larger than arrays that exist already, so this cannot overflow. */
static size_t block_size_of(const struct shape *shape)
{
    size_t count = (size_t)shape->count;

    return sizeof *shape + shape->arc_count * (sizeof(int64_t) + sizeof(int)) +
           (count + 1) * sizeof(size_t) + count * (2 + (size_t)shape->level_count) * sizeof(int);
}

/* Points the task's arrays into its block, and returns the last array: the slots' ids. */
static int *lay_out(struct ht_task *task)
{
    struct shape *shape = task->block;
    hiertopo_graph *graph = &task->graph;

    graph->vertex_count = shape->count;
    graph->total_weight = shape->total_weight;
    graph->weights = (int64_t *)(shape + 1);
    graph->first = (size_t *)(graph->weights + shape->arc_count);
    graph->neighbors = (int *)(graph->first + shape->count + 1);
    task->vertices = graph->neighbors + shape->arc_count;
    task->ranks = task->vertices + shape->count;
    return task->ranks + shape->count;
}

static int make_slots(struct ht_task *task, const int ids[])
{
    const struct shape *shape = task->block;

    HT_ASSERT(ht_graph_is_valid(&task->graph));
    HT_TRY(
        hiertopo_slots_create(shape->count, shape->level_count, shape->costs, ids, &task->slots));
    task->slots->host_levels = shape->host_levels;
    ht_slots_collapse(task->slots);
    return HIERTOPO_SUCCESS;
}

static bool is_selected(const struct ht_selection *selection, int vertex)
{
    int index = selection->new_vertices[vertex];

    return index < selection->count && selection->vertices[index] == vertex;
}

static struct shape measure(const struct ht_task *whole, const struct ht_selection *selection)
{
    const hiertopo_graph *graph = &whole->graph;
    struct shape shape = {.count = selection->count,
                          .level_count = whole->slots->level_count,
                          .host_levels = whole->slots->host_levels};

    memcpy(shape.costs, whole->slots->costs, sizeof shape.costs);
    for (int i = 0; i < selection->count; i++) {
        int v = selection->vertices[i];
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            if (!is_selected(selection, graph->neighbors[arc]))
                continue;
            shape.arc_count++;
            shape.total_weight += graph->neighbors[arc] < v ? graph->weights[arc] : 0;
        }
    }
    return shape;
}

static void copy_arcs(const hiertopo_graph *from, const struct ht_selection *selection,
                      hiertopo_graph *to)
{
    size_t next = 0;

    for (int i = 0; i < selection->count; i++) {
        int v = selection->vertices[i];
        for (size_t arc = from->first[v]; arc < from->first[v + 1]; arc++) {
            if (!is_selected(selection, from->neighbors[arc]))
                continue;
            to->neighbors[next] = selection->new_vertices[from->neighbors[arc]];
            to->weights[next++] = from->weights[arc];
        }
        to->first[i + 1] = next;
    }
}

int ht_task_select(const struct ht_task *whole, const struct ht_selection *selection,
                   struct ht_task *task)
{
    const struct shape shape = measure(whole, selection);
    const size_t levels = (size_t)shape.level_count;

    *task = (struct ht_task){.block_size = block_size_of(&shape)};
    task->block = ht_alloc(task->block_size, 1);
    if (!task->block)
        return HIERTOPO_ERR_NOMEM;
    *(struct shape *)task->block = shape;

    int *ids = lay_out(task);
    copy_arcs(&whole->graph, selection, &task->graph);
    for (int i = 0; i < selection->count; i++) {
        task->vertices[i] = whole->vertices[selection->vertices[i]];
        task->ranks[i] = whole->ranks[selection->slots[i]];
        memcpy(ids + (size_t)i * levels, ht_slots_path(whole->slots, selection->slots[i]),
               levels * sizeof *ids);
    }
    return make_slots(task, ids);
}

int ht_task_whole(const hiertopo_graph *graph, const hiertopo_slots *slots, struct ht_task *task)
{
    hiertopo_slots borrowed = *slots;
    HT_AUTO_FREE int *all = NULL;

    *task = (struct ht_task){0};
    HT_TRY(HT_ALLOC(all, slots->count));
    ht_old_order(slots->count, all);

    const struct ht_task job = {.graph = *graph, .vertices = all, .ranks = all, .slots = &borrowed};
    return ht_task_select(&job, &(struct ht_selection){slots->count, all, all, all}, task);
}

int ht_task_unpack(const void *block, size_t block_size, struct ht_task *task)
{
    *task = (struct ht_task){.block = ht_copy(block, block_size, 1), .block_size = block_size};
    return task->block ? make_slots(task, lay_out(task)) : HIERTOPO_ERR_NOMEM;
}

void ht_task_free(struct ht_task *task)
{
    free(task->block);
    hiertopo_slots_free(task->slots);
    *task = (struct ht_task){0};
}
