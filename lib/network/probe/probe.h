/* Finding a network's switches, rates and latencies from measurements.
 * Nothing here sends a message. */
#ifndef HT_NETWORK_PROBE_PROBE_H
#define HT_NETWORK_PROBE_PROBE_H

#include "network/network.h"
#include "network/probe/cluster.h"

#define HT_NO_PARTNER (-1)

/* The least difference that tells of a leaf, as the natural logarithm of a ratio of rates. */
#define HT_PROBE_MARGIN 0.1

/* With a coarser resolution than this, the measurements count as noisy. */
#define HT_PROBE_NOISY 0.2

/* The share of the time limit by which the search for switches ends. */
#define HT_TOURNAMENT_END 0.7

struct ht_probed_level {
    int group_count;
    int *groups;        /* by host */
    double *rates;      /* by group: what leaves it; 0 if that was not measured */
    bool *is_at_least;  /* by group: its hosts' own links were the limit */
    const char **names; /* by group: borrowed from a known network, or NULL */
    bool *is_domain;    /* by group: as that network says */
};

struct ht_probe {
    int host_count;
    int level_count; /* leaves first; the last has one group */
    struct ht_probed_level levels[HT_MAX_SWITCH_LEVELS];
    struct ht_by_level rates; /* of the levels inside a host; for the caller to set */
    double host_rate;
    double *host_rates; /* by host: 0 unless it is slower than that */
    bool *doubtful;     /* by host: it might be under another switch */
    double resolution;  /* pairs that are slower by less than this share count as equal */
    double coverage;    /* the share of all pairs that was measured */
    bool is_refuted;    /* the pairs formed groups, but no uplink of theirs could be filled */
    bool has_known_switches;

    struct ht_by_level latencies; /* those inside a host are for the caller to set */
    double message_cost;
    bool has_steady_latencies;
};

/* With no level yet. Safe to free on failure too. */
int ht_probe_start(int host_count, struct ht_probe *probe);

/* Adds one above the others, with all hosts in its group 0. */
int ht_probe_add_level(struct ht_probe *probe, int group_count);

/* Gives a probe that was just started the levels of a network, which may be all zero. Host h is
 * where the rank leaders[h] is. */
int ht_probe_take_switches(const struct ht_network *network, const int leaders[],
                           struct ht_probe *probe);

/* Finds the switches, but not their rates. A pair may be listed many times, and one must be, so
 * that the noise shows. Each rate was measured while all other hosts were busy in random pairs.
 * Noise widens the margin. The probe is safe to free on failure too. */
int ht_probe_infer(int host_count, const struct ht_pair_rate pairs[], size_t count, double margin,
                   struct ht_probe *probe);

/* What takes the measurements. */
struct ht_meter {
    /* Lets all the pairs exchange messages at once, and gives the rate that each item sent at. A
     * rough measurement need only tell slow pairs from fast ones. */
    int (*measure)(struct ht_meter *meter, const int partners[], bool is_rough, double rates[]);

    /* The shortest of several round trips: a burst of short messages one way, and one back. */
    double (*time_trip)(struct ht_meter *meter, int a, int b, int burst);

    bool is_quick; /* fewer rounds, and no switch that barely shows */
    double spent;  /* the share of the time limit that has gone; the calls above set it */
};

/* Decides what to measure, and infers switches and rates from it. */
int ht_probe_hosts(int host_count, struct ht_meter *meter, struct ht_probe *probe);

/* Measures only the rates, for a probe that has its levels. */
int ht_probe_rates(struct ht_meter *meter, struct ht_probe *probe);

/* Then the latencies between the hosts, and what a message costs. */
int ht_probe_latencies(struct ht_meter *meter, struct ht_probe *probe);

/* Items in an order that keeps every group together. */
struct ht_lineup {
    int count, level_count;
    int *order;
    int *meetings; /* the lowest level at which order[i] and the next share a group */
};

/* The first leaves the arrays all zero. Both are safe to free on failure too. */
int ht_lineup_create(int count, int level_count, struct ht_lineup *lineup);
int ht_probe_line_up(const struct ht_probe *probe, struct ht_lineup *lineup);
void ht_lineup_free(struct ht_lineup *lineup);

/* Sets the latency of a link that leads up to each level, as far as the time allows. Returns
 * whether all were measured, and the tries agreed. */
bool ht_lineup_latencies(const struct ht_lineup *lineup, struct ht_meter *meter,
                         double latencies[]);

/* Measures what leaves a group: its items send to as many others as there are. Those whose
 * `parents` entry is the group's are taken, unless there are none; and both sides in `order`. Gives
 * 0 pairs if the group holds all items. */
struct ht_cut {
    int count;
    const int *order, *groups, *parents;
    int group;
};
int ht_probe_cut(const struct ht_cut *cut, struct ht_meter *meter, int *pair_count, double *rate);

struct ht_probe_certainty {
    bool switches, rates, latencies;
};

struct ht_probe_certainty ht_probe_certainty(const struct ht_probe *probe);

/* Forgets the rest, but for the hosts' rate: that is then the least that they carry. */
void ht_probe_keep_sure(struct ht_probe *probe, struct ht_probe_certainty sure);

/* Builds the network of a job with one rank on each host. Safe to free on failure too. */
int ht_probe_network(const struct ht_probe *probe, struct ht_network *network);

/* Drops all switches but the top one. */
void ht_probe_flatten(struct ht_probe *probe);

void ht_probe_free(struct ht_probe *probe);

#endif
