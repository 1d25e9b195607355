#include "map/scotch/partition.h"

#include "base/status.h"

#include <pthread.h>

/* A multilevel bisection that refines with 5% of slack, and then balances exactly. */
#define TRY                                                                                        \
    "(m{vert=120,low=h{pass=10}f{move=120,bal=0.05},asc=f{move=120,bal=0.05}}f{move=120,bal=0})"
#define THREE_TRIES TRY "|" TRY "|" TRY
#define RECURSIVE(tries) "r{job=t,map=t,poli=S,bal=1,sep=" tries "}"

static const char *const strategies[] = {
    [HIERTOPO_EFFORT_FAST] = RECURSIVE(TRY),
    [HIERTOPO_EFFORT_DEFAULT] = RECURSIVE(THREE_TRIES),
    [HIERTOPO_EFFORT_BEST] = RECURSIVE(THREE_TRIES "|" THREE_TRIES "|" THREE_TRIES "|" THREE_TRIES),
};

/* Cloning Scotch's global generator initializes it, without a lock of Scotch's. */
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;

static int set_up(const hiertopo_map_options *options, struct ht_partitioner *partitioner)
{
    SCOTCH_Context *context = &partitioner->context;

    if (SCOTCH_contextInit(context))
        return ht_fail(HIERTOPO_ERR_MAPPER, "Scotch could not make a context");
    SCOTCH_stratInit(&partitioner->strategy);
    if (SCOTCH_contextOptionSetNum(context, SCOTCH_OPTIONNUMDETERMINISTIC, 1) ||
        SCOTCH_contextRandomClone(context) || SCOTCH_contextThreadSpawn(context, 1, NULL) ||
        SCOTCH_stratGraphMap(&partitioner->strategy, strategies[options->effort])) {
        ht_partitioner_close(partitioner);
        return ht_fail(HIERTOPO_ERR_MAPPER, "Scotch could not set up its context and strategy");
    }
    /* Scotch ignores the lowest bit. */
    SCOTCH_contextRandomSeed(context, (SCOTCH_Num)(options->seed % (INT32_MAX / 2) * 2 + 1));
    SCOTCH_contextRandomReset(context);
    return HIERTOPO_SUCCESS;
}

int ht_partitioner_open(const hiertopo_map_options *options, struct ht_partitioner *partitioner)
{
    /* The header of another build of Scotch links, and then gives garbage. */
    if (SCOTCH_numSizeof() != (int)sizeof(SCOTCH_Num))
        return ht_fail(HIERTOPO_ERR_MAPPER,
                       "the Scotch library has integers of %d bytes, but its header had %zu",
                       SCOTCH_numSizeof(), sizeof(SCOTCH_Num));

    pthread_mutex_lock(&setup_lock);
    int status = set_up(options, partitioner);
    pthread_mutex_unlock(&setup_lock);
    return status;
}

void ht_partitioner_close(struct ht_partitioner *partitioner)
{
    SCOTCH_stratExit(&partitioner->strategy);
    SCOTCH_contextExit(&partitioner->context);
}

/* On equal parts, the unweighted target gives lighter cuts than the weighted one. */
static int build_target(SCOTCH_Arch *target, int part_count, const SCOTCH_Num sizes[])
{
    for (int part = 1; part < part_count; part++)
        if (sizes[part] != sizes[0])
            return SCOTCH_archCmpltw(target, part_count, sizes);
    return SCOTCH_archCmplt(target, part_count);
}

int ht_partitioner_run(struct ht_partitioner *partitioner, const struct ht_piece *piece,
                       int part_count, const SCOTCH_Num sizes[], SCOTCH_Num parts[])
{
    SCOTCH_Graph graph;
    SCOTCH_Graph bound;
    SCOTCH_Arch target;

    SCOTCH_graphInit(&graph);
    SCOTCH_graphInit(&bound);
    SCOTCH_archInit(&target);
    int failed = SCOTCH_graphBuild(&graph, 0, piece->count, piece->first, NULL, NULL, NULL,
                                   piece->first[piece->count], piece->neighbors, piece->weights) ||
                 SCOTCH_contextBindGraph(&partitioner->context, &graph, &bound) ||
                 build_target(&target, part_count, sizes) ||
                 SCOTCH_graphMap(&bound, &target, &partitioner->strategy, parts);
    SCOTCH_archExit(&target);
    SCOTCH_graphExit(&bound);
    SCOTCH_graphExit(&graph);

    for (SCOTCH_Num v = 0; !failed && v < piece->count; v++)
        failed = parts[v] < 0 || parts[v] >= part_count;
    if (failed)
        return ht_fail(HIERTOPO_ERR_MAPPER, "Scotch could not cut %d vertices into %d parts",
                       (int)piece->count, part_count);
    return ht_piece_balance(piece, part_count, sizes, parts);
}
