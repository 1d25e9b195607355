#ifndef HT_RUN_BINDINGS_H
#define HT_RUN_BINDINGS_H

#include <hiertopo/machine.h>

/* Warns, once in all, if the ranks are bound in a way that plainly harms. Ranks other than 0 have
 * no machine. */
void ht_run_check_bindings(const hiertopo_machine *machine);

#endif
