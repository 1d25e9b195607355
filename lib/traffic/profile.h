/* A communication profile: what the ranks of a run sent, and how long they took. A recording of
 * version 2 is a profile in a file. Ranks are those of the program's world. */
#ifndef HT_TRAFFIC_PROFILE_H
#define HT_TRAFFIC_PROFILE_H

#include "traffic/collectives.h"

#include <hiertopo/machine.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct ht_volume {
    int64_t bytes, messages;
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

struct ht_rank_time {
    int rank;
    int64_t in_mpi, in_all; /* nanoseconds */
};

/* Start with all zero but the rank count. A profile may hold only one rank's part of a run. */
struct ht_profile {
    int rank_count;
    bool bcast_doubles; /* a broadcast's distance doubles from step to step, rather than halves */
    size_t flow_count, flow_capacity;
    struct ht_flow *flows;
    size_t group_count, group_capacity;
    struct ht_rank_group *groups;
    size_t time_count, time_capacity;
    struct ht_rank_time *times;
};

/* All of these fail only for lack of memory, and then leave the profile as it was. */

/* Equal volumes to evenly spaced, ascending destinations become one flow. */
int ht_profile_add_pair(struct ht_profile *profile, int source, int destination,
                        struct ht_volume volume);
int ht_profile_add_flow(struct ht_profile *profile, struct ht_flow flow);

/* Copies the members. One member alone adds a group's collectives, for all of them. */
int ht_profile_add_group(struct ht_profile *profile, int size, const int members[]);

/* To the group that was added last. */
int ht_profile_add_collective(struct ht_profile *profile, struct ht_collective collective);
int ht_profile_add_time(struct ht_profile *profile, struct ht_rank_time time);

void ht_profile_free(struct ht_profile *profile);

/* A recording is a start, any number of parts in any order, and an end. So each rank can print its
 * own part, and the one that writes the file need not hold them all. The caller checks the stream
 * for errors, as ht_outputs_commit() does. */
void ht_recording_write_start(int rank_count, FILE *file);

/* Where the ranks ran; at most once. The machine has its nodes' XML. On failure nothing is written.
 */
int ht_recording_write_machine(const hiertopo_machine *machine, FILE *file);
void ht_recording_write_part(const struct ht_profile *part, FILE *file);
void ht_recording_write_end(FILE *file);

#endif
