/* One parser for each format of traffic, and what they share. */
#ifndef HT_TRAFFIC_PARSERS_H
#define HT_TRAFFIC_PARSERS_H

#include "base/reader.h"
#include "traffic/traffic.h"

#define HT_MARKET_BANNER "%%MatrixMarket"
#define HT_MONITORING_BANNER "# POINT TO POINT"

/* Ends the refusal of a matrix whose values are no traffic. */
#define HT_PATTERN_ADVICE "; --pattern counts each entry as 1"

/* A file that is being read. */
struct ht_source {
    struct ht_reader *text;
    bool pattern; /* each entry counts 1 */
    struct ht_traffic *traffic;
    double *fractions; /* by flow, up to the last that has one */
    size_t fraction_count, fraction_capacity;
};

/* `whole` is exact, unless the amount has a fraction. */
struct ht_amount {
    int64_t whole;
    double fraction;
    int64_t messages;
};

/* Reads an amount such as 12, 0.5 or 1.2e+07. For a pattern, any number but 0 gives 1. */
int ht_amount_parse(const struct ht_source *source, const char *word, struct ht_amount *amount);

/* Adds a flow of one pair, unless it costs nothing. */
int ht_amount_add(struct ht_source *source, int from, int to, struct ht_amount amount);

/* Makes the amounts whole, keeping their ratios. */
void ht_amounts_scale(const struct ht_source *source);

int ht_metis_parse(struct ht_source *source);
int ht_scotch_graph_parse(struct ht_source *source);
int ht_market_parse(struct ht_source *source);
int ht_dense_parse(struct ht_source *source);
int ht_edge_list_parse(struct ht_source *source);

/* Whether a header names the columns of the two ranks. */
bool ht_is_edge_list(const char *text);

/* The text has a version, other than 1: that is a Matrix Market file. */
int ht_recording_parse(struct ht_source *source);

/* The files of all ranks, joined into one text; and the files PREFIX.RANK.prof. */
int ht_monitoring_parse(struct ht_source *source);
int ht_monitoring_read(const char *prefix, struct ht_source *source);

#endif
