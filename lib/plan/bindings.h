/* Which ranks are bound in a way that costs time. Pure. */
#ifndef HT_PLAN_BINDINGS_H
#define HT_PLAN_BINDINGS_H

#include "machine/machine.h"

/* The worst first. */
enum ht_binding_harm {
    HT_HARMLESS,
    HT_SHARES_CORE,      /* with another rank, while other cores are free */
    HT_TOO_MANY_THREADS, /* for the processors that it is bound to */
    HT_OVERSUBSCRIBED,   /* shares its processors, and no core is free */
    HT_FAR_FROM_GPU,
    HT_ROAMS, /* unbound among others, on a host with several NUMA nodes */
    HT_HARM_COUNT
};

struct ht_rank_binding {
    enum ht_binding_harm harm;
    int processors;
    double crowding; /* threads for each of those, or ranks for each core */
};

/* `threads` has each rank's. The caller frees *bindings, also on failure. */
int ht_bindings_judge(const hiertopo_machine *machine, const int threads[],
                      struct ht_rank_binding **bindings);

/* One line about a binding that is plainly harmful, which the caller frees; else NULL. `threads` is
 * how many each rank will start, or 0 if that is not known. */
int ht_binding_warning(const hiertopo_machine *machine, int threads, char **warning);

/* What is wrong with the ranks that have a harm, and what to change. It starts with `noun`, which
 * is "rank" or "Rank". */
int ht_binding_harm_print(const hiertopo_machine *machine, const int threads[],
                          const struct ht_rank_binding bindings[], enum ht_binding_harm harm,
                          const char *noun, FILE *file);

#endif
