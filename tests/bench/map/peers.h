/* The mappers that are compared. Each fills in a one-to-one mapping, and returns the CPU seconds of
 * its own calls, without converting the input or repairing the result; or NAN if it cannot run. */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include "generate.h"

typedef double contender(const struct instance *instance, int variant, int mapping[]);

/* The variant is the effort. */
contender run_greedy, run_scotch_mapper;

/* Scotch's default strategy on its tree target, on one thread. */
contender run_scotch;

/* Recursive METIS on each group, from the outside in. The variant is the number of tries. */
contender run_metis;

/* For sizes at which a careful repair takes too long, so that the mapping is poor. *outer_cut is
 * the weight between the outermost groups as METIS leaves them, not quite balanced. */
double time_metis(const struct instance *instance, int mapping[], double *outer_cut);

/* The TreeMatch in Open MPI's plug-in, on even machines of up to 4,096 slots. */
contender run_treematch;

/* Of the whole process. */
double cpu_seconds(void);

/* J; ends the program if the mapping is not one-to-one. */
double cost_of(const struct instance *instance, const int mapping[]);

#endif
