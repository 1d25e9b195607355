/* What the writer and the reader of recordings share. */
#ifndef HT_TRAFFIC_RECORDING_LINES_H
#define HT_TRAFFIC_RECORDING_LINES_H

#define HT_RECORDING_MARK "hiertopo recording, version"
#define HT_RECORDING_VERSION 3

struct ht_rank_range {
    int first, stride, count;
};

#endif
