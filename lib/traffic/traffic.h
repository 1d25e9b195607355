/* The traffic of a run: what its ranks sent, and how long they took. The recorder and every reader
 * build it. Ranks are those of the program's world. */
#ifndef HT_TRAFFIC_TRAFFIC_H
#define HT_TRAFFIC_TRAFFIC_H

#include "base/file_set.h"
#include "traffic/collectives.h"

#include <stdint.h>

struct ht_volume {
    int64_t bytes, messages; /* 0 messages where they are not known */
};

/* One rank sends the same volume to each of `count` ranks: first, first + stride, and so on. */
struct ht_flow {
    int source;
    int first, stride, count;
    struct ht_volume volume;
};

/* From this many bytes on, an allreduce is modelled by another algorithm. So calls from either
 * side of it must not be added up. */
#define HT_LONG_ALLREDUCE 4096

/* Calls in which all members give one size; the v and w forms are flows. A call's bytes are its
 * buffer, or one block where it has blocks; for a reduce_scatter, the whole send buffer. */
struct ht_collective {
    enum ht_collective_kind kind;
    int root;      /* a position among the members; 0 where the kind has none */
    int64_t bytes; /* summed over the calls, not over the members */
    int64_t calls;
};

struct ht_rank_group {
    int size;
    int *members; /* in the communicator's order */
    size_t collective_count, collective_capacity;
    struct ht_collective *collectives;
};

/* What was sent in a stretch of a run. */
struct ht_phase {
    size_t flow_count, flow_capacity;
    struct ht_flow *flows;
    size_t group_count, group_capacity;
    struct ht_rank_group *groups;
};

struct ht_rank_time {
    int rank;
    int64_t in_mpi, in_all; /* nanoseconds */
};

/* Start with all zero but the rank count. It may hold only one rank's part of a run. */
struct ht_traffic {
    int rank_count;
    bool in_bytes;      /* else its file does not say what it counts */
    bool is_undirected; /* a flow stands for both ways together */
    bool bcast_doubles; /* a broadcast's distance doubles from step to step, rather than halves */
    double scale;       /* the volumes are the file's fractions times this; 0 if it has none */
    struct ht_phase run;
    size_t time_count, time_capacity;
    struct ht_rank_time *times;
    struct ht_file_set machine; /* where it ran, as ht_machine_print() puts it; may be empty */
};

/* All of these fail only for lack of memory, and then leave the traffic as it was. */

/* Equal volumes to evenly spaced, ascending destinations become one flow. */
int ht_traffic_add_pair(struct ht_traffic *traffic, int source, int destination,
                        struct ht_volume volume);
int ht_traffic_add_flow(struct ht_traffic *traffic, struct ht_flow flow);

/* Copies the members. One member alone adds a group's collectives, for all of them. */
int ht_traffic_add_group(struct ht_traffic *traffic, int size, const int members[]);

/* To the group that was added last. */
int ht_traffic_add_collective(struct ht_traffic *traffic, struct ht_collective collective);
int ht_traffic_add_time(struct ht_traffic *traffic, struct ht_rank_time time);

void ht_phase_free(struct ht_phase *phase);
void ht_traffic_free(struct ht_traffic *traffic);

#endif
