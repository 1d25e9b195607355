/* Translates the ranks of communicators and windows to those of the world. Translating takes time
 * in the group's size, so each answer is kept. All but the start and the stop is thread-safe. */
#ifndef HT_RUN_RANKS_H
#define HT_RUN_RANKS_H

#include "run/shim.h"
#include "traffic/traffic.h"

/* What the functions return instead of a rank or a number. */
enum {
    HT_RANK_OUTSIDE = -1, /* no such rank, or a process of another world is involved */
    HT_RANK_LOST = -2     /* memory ran out, or MPI failed */
};

void ht_ranks_start(MPI_Comm program_world);
void ht_ranks_stop(void);

/* A new array of the groups, by number. Their members are borrowed, until the stop. */
int ht_ranks_copy_groups(struct ht_rank_group **copy);

/* In an intercommunicator, the rank is one of the remote group. It may be wrong: after a
 * program's error handler has returned, MPICH 5 reports success. */
int ht_translate_rank(MPI_Comm comm, int rank);
int ht_translate_window_rank(MPI_Win window, int rank);

/* From 0; equal for intracommunicators with the same members in the same order. */
int ht_group_number(MPI_Comm comm);

#endif
