/* What a total of the recorder counts, as the key of a table. */
#ifndef HT_RUN_KEY_H
#define HT_RUN_KEY_H

#include "traffic/collectives.h"

#include <stdint.h>

#define HT_MAX_GROUPS (1 << 22)
#define HT_KEY_RANKS (1 << 26)

enum ht_way {
    HT_SENT,
    HT_FETCHED, /* from that rank's window */
    HT_ON_GROUP,
    HT_IN_FUNCTION
};

/* What the program has last told MPI_Pcontrol, in the order of time. */
enum ht_region {
    HT_UNMARKED,
    HT_OFF_BEFORE,
    HT_ON,
    HT_OFF_AFTER,
    HT_REGIONS
};

/* Keys sort by these, in this order. */
struct ht_what {
    enum ht_region region;
    enum ht_way way;
    int group;
    enum ht_collective_kind collective;
    bool is_immediate;
    int size; /* ht_size_class() */
    int rank; /* the peer; on a group, the root's position in it; or the function's number */
};

static inline uint64_t ht_key_of(struct ht_what what)
{
    return (uint64_t)what.region << 62 | (uint64_t)what.way << 60 | (uint64_t)what.group << 38 |
           (uint64_t)what.collective << 33 | (uint64_t)what.is_immediate << 32 |
           (uint64_t)what.size << 26 | (uint64_t)what.rank;
}

static inline struct ht_what ht_what_of(uint64_t key)
{
    return (struct ht_what){.region = key >> 62,
                            .way = key >> 60 & 3,
                            .group = (int)(key >> 38 & (HT_MAX_GROUPS - 1)),
                            .collective = key >> 33 & 31,
                            .is_immediate = key >> 32 & 1,
                            .size = (int)(key >> 26 & 63),
                            .rank = (int)(key & (HT_KEY_RANKS - 1))};
}

#endif
