/* The program's error handlers and attribute callbacks reach MPI through relays of ours. A relay
 * gives its function MPI_COMM_WORLD where MPI has the renumbered world, and runs it outside the
 * intercepted call, so that it may make calls of its own, or leave by longjmp() or an exception. */
#ifndef HT_RUN_CALLBACKS_H
#define HT_RUN_CALLBACKS_H

/* What a callback's first argument is. */
enum ht_callback_kind {
    HT_TAKES_COMM,
    HT_TAKES_COMM_POINTER,
    HT_TAKES_FORTRAN_COMM,
    HT_TAKES_NO_COMM
};

/* Thread-safe. Yields the function itself once all relays are taken by others. */
void *ht_callback_relay(void *function, enum ht_callback_kind kind);

#endif
