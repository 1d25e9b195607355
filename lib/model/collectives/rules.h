/* Which algorithm an MPI takes for a collective call, with its default settings. */
#ifndef HT_MODEL_COLLECTIVES_RULES_H
#define HT_MODEL_COLLECTIVES_RULES_H

#include "traffic/traffic.h"

enum ht_rules {
    HT_RULES_OF_TRAFFIC, /* the likeliest for the MPI that it was recorded with */
    HT_RULES_OPEN_MPI,   /* the component `tuned` */
    HT_RULES_HAN,        /* Open MPI 5 */
    HT_RULES_MPICH,

    /* For the rest: the textbook's choice, and its algorithms for short and for long calls. */
    HT_RULES_USUAL,
    HT_RULES_SHORT,
    HT_RULES_LONG
};

#define HT_MAX_RULES 6

/* The rules that may hold for traffic on an MPI, the likeliest first; returns their number. A NULL
 * name stands for the traffic's own. */
int ht_possible_rules(const struct ht_traffic *traffic, const char *mpi,
                      enum ht_rules rules[HT_MAX_RULES]);

/* Who sends to whom. What they send follows from the kind of collective. */
enum ht_method {
    HT_STAR, /* trees, up to HT_CHAIN */
    HT_BINOMIAL,
    HT_DOUBLING_TREE, /* binomial, but the distance grows from round to round */
    HT_RADIX_4,
    HT_BINARY,
    HT_CHAIN,

    HT_VIA_ROOT, /* the MPI's own collectives to the first member, and back */
    HT_DOUBLING,
    HT_HALVING,
    HT_BUTTERFLY, /* Open MPI's halving: nearest partners first, and the odd members sit out */
    HT_RING,
    HT_NEIGHBORS,
    HT_BRUCK,
    HT_ALL_PAIRS
};

/* One call. Its bytes are as in struct ht_collective. */
struct ht_call_shape {
    enum ht_collective_kind kind;
    bool is_immediate;
    int size;
    double bytes;
};

/* Whether the call runs within each host, and between the hosts' first members. */
bool ht_goes_by_host(enum ht_rules rules, struct ht_call_shape call);

/* Among all members, or in one such stage. */
enum ht_method ht_method_of(enum ht_rules rules, struct ht_call_shape call);

#endif
