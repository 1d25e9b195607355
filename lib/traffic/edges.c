#include "traffic/edges.h"

#include "base/alloc.h"
#include "base/words.h"

#include <math.h>
#include <string.h>

/* Fractions are scaled up until their sum nears this, which leaves J room for costs of 10^6. */
#define SCALED_TOTAL 1e12
#define LARGEST_SCALE 1e300

int ht_amount_parse(const struct ht_reader *text, const char *word, bool pattern,
                    struct ht_amount *amount)
{
    char *end;

    *amount = (struct ht_amount){0};
    if (!pattern && ht_parse_integer(word, 0, INT64_MAX, &amount->whole))
        return HIERTOPO_SUCCESS;

    double value = strtod(word, &end);
    if (end == word || *end || word[strspn(word, "0123456789+-.eE")])
        return ht_reader_fail(text, "'%.40s' is not a number", word);
    if (pattern)
        value = value != 0;
    if (value < 0)
        return ht_reader_fail(text, "%.40s is negative, which traffic cannot be" HT_PATTERN_ADVICE,
                              word);
    if (value >= 0x1p63)
        return ht_reader_fail(text, "%.40s is more than 2^63 - 1" HT_PATTERN_ADVICE, word);
    *amount = (struct ht_amount){(int64_t)value, value - floor(value), 0};
    return HIERTOPO_SUCCESS;
}

static int grow(struct ht_edges *edges)
{
    size_t room[] = {edges->capacity, edges->capacity, edges->capacity, edges->capacity,
                     edges->capacity};
    size_t wanted = 2 * edges->capacity + 1024;

    HT_TRY(HT_RESERVE(edges->sources, room[0], wanted));
    HT_TRY(HT_RESERVE(edges->destinations, room[1], wanted));
    HT_TRY(HT_RESERVE(edges->weights, room[2], wanted));
    if (edges->fractions)
        HT_TRY(HT_RESERVE(edges->fractions, room[3], wanted));
    if (edges->messages)
        HT_TRY(HT_RESERVE(edges->messages, room[4], wanted));
    edges->capacity = wanted;
    return HIERTOPO_SUCCESS;
}

int ht_edges_add(struct ht_edges *edges, int source, int destination, struct ht_amount amount)
{
    if (source == destination || (amount.whole == 0 && amount.fraction == 0))
        return HIERTOPO_SUCCESS;
    if (edges->count == edges->capacity)
        HT_TRY(grow(edges));
    if (amount.fraction > 0 && !edges->fractions)
        HT_TRY(HT_ALLOC(edges->fractions, edges->capacity));
    if (amount.messages > 0 && !edges->messages)
        HT_TRY(HT_ALLOC(edges->messages, edges->capacity));

    if (edges->messages)
        edges->messages[edges->count] = amount.messages;
    if (edges->fractions)
        edges->fractions[edges->count] = amount.fraction;
    edges->sources[edges->count] = source;
    edges->destinations[edges->count] = destination;
    edges->weights[edges->count++] = amount.whole;
    return HIERTOPO_SUCCESS;
}

/* Makes the amounts whole, keeping their ratios. Returns the factor, a power of ten. */
static double scale_fractions(struct ht_edges *edges)
{
    double total = 0;
    double scale = 1;

    for (size_t e = 0; e < edges->count; e++)
        total += (double)edges->weights[e] + edges->fractions[e];
    while (total * scale * 10 <= SCALED_TOTAL && scale < LARGEST_SCALE)
        scale *= 10;
    for (size_t e = 0; e < edges->count; e++) {
        if (scale > 1)
            edges->weights[e] = llround((double)edges->weights[e] * scale);
        edges->weights[e] += llround(edges->fractions[e] * scale);
    }
    return scale;
}

int ht_edges_finish(struct ht_edges *edges, int rank_count, struct ht_recording *recording)
{
    recording->scale = edges->fractions ? scale_fractions(edges) : 1;

    int status = edges->undirected
                     ? hiertopo_graph_create(rank_count, edges->count, edges->sources,
                                             edges->destinations, edges->weights, &recording->graph)
                     : hiertopo_graph_create_directed(rank_count, edges->count, edges->sources,
                                                      edges->destinations, edges->weights,
                                                      edges->messages, &recording->graph);
    ht_edges_free(edges);
    return status;
}

void ht_edges_free(struct ht_edges *edges)
{
    free(edges->sources);
    free(edges->destinations);
    free(edges->weights);
    free(edges->fractions);
    free(edges->messages);
    *edges = (struct ht_edges){0};
}
