/* One of the program's blocking collectives, which `--collectives` may take from MPI. The v and w
 * forms are taken only where every rank knows all the sizes. */
#ifndef HT_RUN_DIVERT_H
#define HT_RUN_DIVERT_H

#include "run/call.h"

extern bool ht_takes_collectives;

/* Whether the call is done, with *code as its result. If not, it is MPI's. */
bool ht_divert(const struct ht_call *call, int *code);

/* Whether any of this process's calls has been taken. */
bool ht_has_diverted(void);

#endif
