/* What the traffic readers share: amounts, and a growing list of edges. */
#ifndef HT_TRAFFIC_EDGES_H
#define HT_TRAFFIC_EDGES_H

#include "base/reader.h"
#include "traffic/recording.h"

#include <stdbool.h>

/* Ends the refusal of a matrix whose values are no traffic. */
#define HT_PATTERN_ADVICE "; --pattern counts each entry as 1"

/* An amount of traffic. `whole` is exact, unless the amount has a fraction. */
struct ht_amount {
    int64_t whole;
    double fraction;
    int64_t messages; /* 0 where the file does not say */
};

struct ht_edges {
    bool undirected;
    size_t count, capacity;
    int *sources, *destinations;
    int64_t *weights;
    double *fractions; /* NULL while all amounts are whole */
    int64_t *messages; /* NULL while none are known */
};

/* Reads an amount such as 12, 0.5 or 1.2e+07. For a pattern, any number but 0 gives 1. */
int ht_amount_parse(const struct ht_reader *text, const char *word, bool pattern,
                    struct ht_amount *amount);

/* Leaves out what costs nothing. */
int ht_edges_add(struct ht_edges *edges, int source, int destination, struct ht_amount amount);

/* Sets the recording's graph and scale, and frees the edges. */
int ht_edges_finish(struct ht_edges *edges, int rank_count, struct ht_recording *recording);
void ht_edges_free(struct ht_edges *edges);

#endif
