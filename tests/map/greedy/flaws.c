#include "flaws.h"

#include "map/slots.h"
#include "support/support.h"

#define BYTES (1 << 20)

const char *const flaw_names[] = {"clean",         "allreduce",   "scattered", "all-to-all",
                                  "missing edges", "stray edges", "I/O rank",  "helper rank"};

const char *const shape_names[] = {"rings", "chains", "trees"};

void scale_to_bytes(struct edges *edges)
{
    for (size_t e = 0; e < edges->count; e++)
        edges->list[e].weight *= BYTES;
}

/* With weights that only say how they compare. */
static void add_light_edges(struct edges *edges, enum flaw flaw, uint64_t *random)
{
    const int count = edges->vertex_count;

    edges->vertex_count += flaw == FLAW_IO_RANK;
    for (int v = 0; v < count; v++) {
        for (int bit = 1; flaw == FLAW_ALLREDUCE && bit <= v; bit *= 2)
            if (v & bit)
                add_edge(edges, v, v ^ bit, 1);
        for (int i = 0; flaw == FLAW_SCATTERED && i < 3; i++) {
            int u = random_below(random, count);
            add_edge(edges, v, u, 1 << random_below(random, 6));
        }
        for (int u = 0; flaw == FLAW_ALL_TO_ALL && u < v; u++)
            add_edge(edges, v, u, 1);
        if (flaw == FLAW_IO_RANK)
            add_edge(edges, v, count, 1);
    }
}

static void add_noise(struct edges *edges, enum flaw flaw, uint64_t *random)
{
    const size_t clean = edges->count;
    int64_t sums[2] = {0, 0};

    add_light_edges(edges, flaw, random);
    for (size_t e = 0; e < edges->count; e++)
        sums[e >= clean] += edges->list[e].weight;
    for (size_t e = clean; sums[1] > 0 && e < edges->count; e++)
        edges->list[e].weight *= 1 + sums[0] / 1000 / sums[1];
}

void add_flaw(struct edges *edges, enum flaw flaw, uint64_t *random)
{
    const int count = edges->vertex_count;

    switch (flaw) {
    case FLAW_NONE:
        break;
    case FLAW_MISSING_EDGES:
        for (int i = 0; i < 3; i++) {
            int e = random_below(random, (int)edges->count);
            edges->list[e] = edges->list[--edges->count];
        }
        break;
    case FLAW_STRAY_EDGES:
        for (size_t left = 1 + edges->count / 500; left > 0; left--) {
            int v = random_below(random, count);
            add_edge(edges, v, random_below(random, count), edges->list[0].weight);
        }
        break;
    case FLAW_HELPER_RANK:
        add_edge(edges, random_below(random, count), edges->vertex_count++, edges->list[0].weight);
        break;
    default:
        add_noise(edges, flaw, random);
    }
}

struct edges generate_islands(const hiertopo_slots *slots, enum shape shape, uint64_t *random)
{
    struct edges edges = {.vertex_count = slots->count};

    for (int v = 1, first = 0; v <= slots->count; v++) {
        if (v < slots->count && ht_slots_lca(slots, first, v) > 0) {
            add_edge(&edges, v,
                     shape == SHAPE_TREE ? first + random_below(random, v - first) : v - 1, 1);
            continue;
        }
        if (shape == SHAPE_RING)
            add_edge(&edges, first, v - 1, 1);
        first = v;
    }
    return edges;
}
