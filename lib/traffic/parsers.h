/* One parser for each format of traffic. Each is given a recording with only `is_pattern` set. */
#ifndef HT_TRAFFIC_PARSERS_H
#define HT_TRAFFIC_PARSERS_H

#include "traffic/recording.h"

#define HT_MARKET_BANNER "%%MatrixMarket"
#define HT_RECORDING_MARK "hiertopo recording, version"
#define HT_MONITORING_BANNER "# POINT TO POINT"

#define ht_not_a_matrix(name)                                                                      \
    ht_fail(HIERTOPO_ERR_OPTION, "--pattern is for matrices, and %s is none", name)

int ht_metis_parse(struct ht_reader *text, struct ht_recording *recording);
int ht_scotch_graph_parse(struct ht_reader *text, struct ht_recording *recording);
int ht_market_parse(struct ht_reader *text, struct ht_recording *recording);
int ht_dense_parse(struct ht_reader *text, struct ht_recording *recording);

/* A recording of version 2, from the line after its version. */
int ht_profile_parse(struct ht_reader *text, struct ht_recording *recording);

/* The files of all ranks, joined into one text. */
int ht_monitoring_parse(struct ht_reader *text, struct ht_recording *recording);

/* The files PREFIX.RANK.prof. */
int ht_monitoring_read(const char *prefix, struct ht_recording *recording);

#endif
