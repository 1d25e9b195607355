#include "peers.h"

#include "base/alloc.h"
#include "descent.h"
#include "map/slots.h"

#include <dlfcn.h>
#include <math.h>
#include <time.h>

#define TREEMATCH_LIMIT 4096 /* it takes a dense matrix */

double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double cost_of(const struct instance *instance, const int mapping[])
{
    int64_t cost;

    require(hiertopo_map_cost(instance->graph, instance->slots, mapping, &cost));
    return (double)cost;
}

static double run_library(const struct instance *instance, const char *mapper, int effort,
                          int mapping[])
{
    hiertopo_map_options options = {.size = sizeof options, .mapper = mapper, .effort = effort};
    double start = cpu_seconds();

    require(hiertopo_map(instance->graph, instance->slots, &options, mapping, NULL));
    return cpu_seconds() - start;
}

double run_greedy(const struct instance *instance, int variant, int mapping[])
{
    return run_library(instance, "greedy", variant, mapping);
}

double run_scotch_mapper(const struct instance *instance, int variant, int mapping[])
{
    return run_library(instance, "scotch", variant, mapping);
}

double run_metis(const struct instance *instance, int variant, int mapping[])
{
    struct descent descent = start_descent(instance);

    descent.tries = variant;
    finish_descent(&descent, mapping);
    return descent.seconds;
}

double time_metis(const struct instance *instance, int mapping[], double *outer_cut)
{
    struct descent descent = start_descent(instance);

    descent.tries = 1;
    descent.outer_cut = outer_cut;
    finish_descent(&descent, mapping);
    return descent.seconds;
}

/* The smallest even tree that holds the slots, without the levels that part nothing. */
struct even_tree {
    int level_count, leaf_count;
    SCOTCH_Num arities[HT_MAX_LEVELS + 1], costs[HT_MAX_LEVELS + 1];
    SCOTCH_Num *leaves; /* of each position */
};

static void step_digits(const hiertopo_slots *slots, int position, int digits[])
{
    int lca = ht_slots_lca(slots, slots->order[position - 1], slots->order[position]);

    for (int level = lca; level <= slots->level_count; level++)
        digits[level] = level == lca ? digits[level] + 1 : 0;
}

static struct even_tree find_even_tree(const hiertopo_slots *slots)
{
    struct even_tree tree = {.leaf_count = 1};
    int digits[2][HT_MAX_LEVELS + 1] = {{0}}, highest[HT_MAX_LEVELS + 1] = {0};

    require(HT_ALLOC(tree.leaves, slots->count));
    for (int i = 1; i < slots->count; i++) {
        step_digits(slots, i, digits[0]);
        for (int level = 0; level <= slots->level_count; level++)
            highest[level] = digits[0][level] > highest[level] ? digits[0][level] : highest[level];
    }
    for (int i = 1; i < slots->count; i++) {
        step_digits(slots, i, digits[1]);
        for (int level = 0; level <= slots->level_count; level++)
            tree.leaves[i] = tree.leaves[i] * (highest[level] + 1) + digits[1][level];
    }
    for (int level = 0; level <= slots->level_count; level++) {
        if (highest[level] == 0)
            continue;
        tree.costs[tree.level_count] = level < slots->level_count ? (int)slots->costs[level] : 0;
        tree.leaf_count *= tree.arities[tree.level_count++] = highest[level] + 1;
    }
    return tree;
}

static int map_by_scotch(const struct ht_piece *piece, const struct even_tree *tree, int wishes[])
{
    SCOTCH_Num links[HT_MAX_LEVELS];
    SCOTCH_Context context;
    SCOTCH_Graph graph, bound;
    SCOTCH_Arch whole, part;
    SCOTCH_Strat strategy;
    bool even = tree->leaf_count == piece->count;

    for (int level = 0; level < tree->level_count; level++)
        links[level] = (SCOTCH_Num)fmax(1, tree->costs[level] - tree->costs[level + 1]);
    SCOTCH_contextInit(&context);
    SCOTCH_graphInit(&graph);
    SCOTCH_graphInit(&bound);
    SCOTCH_archInit(&whole);
    SCOTCH_archInit(&part);
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomReset();
    int failed = SCOTCH_contextThreadSpawn(&context, 1, NULL) ||
                 SCOTCH_graphBuild(&graph, 0, piece->count, piece->first, NULL, NULL, NULL,
                                   piece->first[piece->count], piece->neighbors, piece->weights) ||
                 SCOTCH_contextBindGraph(&context, &graph, &bound) ||
                 SCOTCH_archTleaf(&whole, tree->level_count, tree->arities, links) ||
                 (!even && SCOTCH_archSub(&part, &whole, piece->count, tree->leaves)) ||
                 SCOTCH_graphMap(&bound, even ? &whole : &part, &strategy, wishes);
    SCOTCH_stratExit(&strategy);
    SCOTCH_archExit(&part);
    SCOTCH_archExit(&whole);
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&graph);
    SCOTCH_contextExit(&context);
    return failed ? ht_fail(HIERTOPO_ERR_MAPPER, "Scotch failed") : HIERTOPO_SUCCESS;
}

double run_scotch(const struct instance *instance, int variant, int mapping[])
{
    struct descent descent = start_descent(instance);
    struct even_tree tree = find_even_tree(instance->slots);
    struct ht_piece *piece = &descent.piece;
    double total = 0;
    (void)variant;

    /* Weight x cost must not overflow Scotch's integers. */
    ht_piece_fill(piece, instance->graph, descent.order, descent.position, 0,
                  instance->slots->count);
    for (int arc = 0; arc < piece->first[piece->count]; arc++)
        total += piece->weights[arc];
    double scale = fmin(1, (1 << 30) / (total * tree.costs[0]));
    for (int arc = 0; arc < piece->first[piece->count]; arc++)
        piece->weights[arc] = (SCOTCH_Num)fmax(1, piece->weights[arc] * scale);

    double start = cpu_seconds();
    require(map_by_scotch(piece, &tree, mapping));
    double seconds = cpu_seconds() - start;

    descent.wishes = mapping;
    finish_descent(&descent, mapping);
    free(tree.leaves);
    return seconds;
}

/* The plug-in has no header. A solution starts with the leaf of each vertex. */
struct treematch {
    void *(*topology)(int *arities, double *costs, int levels, int *cores, int core_count);
    void *(*affinity)(double **matrix, int count);
    void *(*tree)(void *topology, void *affinity, double *weights, double *speeds);
    int **(*solve)(void *topology, void *tree);
};

static bool load_treematch(struct treematch *treematch)
{
    void *plugin = dlopen(TREEMATCH_PLUGIN, RTLD_NOW);

    return plugin &&
           (*(void **)&treematch->topology = dlsym(plugin, "tm_build_synthetic_topology")) &&
           (*(void **)&treematch->affinity = dlsym(plugin, "tm_build_affinity_mat")) &&
           (*(void **)&treematch->tree = dlsym(plugin, "tm_build_tree_from_topology")) &&
           (*(void **)&treematch->solve = dlsym(plugin, "tm_compute_mapping"));
}

static double map_by_treematch(const struct treematch *treematch, const struct instance *instance,
                               struct even_tree *tree, int mapping[])
{
    const hiertopo_graph *graph = instance->graph;
    size_t count = (size_t)graph->vertex_count;
    double costs[HT_MAX_LEVELS + 1];
    double **rows, *matrix;

    require(HT_ALLOC(rows, count));
    require(HT_ALLOC(matrix, count * count));
    for (size_t v = 0; v < count; v++) {
        rows[v] = matrix + v * count;
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++)
            rows[v][graph->neighbors[arc]] = (double)graph->weights[arc];
    }
    for (int level = 0; level <= tree->level_count; level++)
        costs[level] = tree->costs[level];

    double start = cpu_seconds();
    void *topology =
        treematch->topology(tree->arities, costs, tree->level_count + 1, tree->leaves, (int)count);
    void *affinity = treematch->affinity(rows, (int)count);
    const int *leaves =
        *treematch->solve(topology, treematch->tree(topology, affinity, NULL, NULL));
    double seconds = cpu_seconds() - start;

    for (size_t v = 0; v < count; v++)
        mapping[v] = instance->slots->order[leaves[v]];
    free(matrix);
    free(rows);
    return seconds;
}

double run_treematch(const struct instance *instance, int variant, int mapping[])
{
    struct even_tree tree = find_even_tree(instance->slots);
    struct treematch treematch;
    double seconds = NAN;
    (void)variant;

    if (tree.leaf_count == instance->slots->count && tree.leaf_count <= TREEMATCH_LIMIT &&
        load_treematch(&treematch))
        seconds = map_by_treematch(&treematch, instance, &tree, mapping);
    free(tree.leaves);
    return seconds;
}
