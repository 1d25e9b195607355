/* The bytes that this process has sent to each rank of the world. All but the start and the stop is
 * thread-safe, and does nothing unless ht_tally_is_on(). */
#ifndef HT_PMPI_TALLY_H
#define HT_PMPI_TALLY_H

#include "shim.h"
#include "table.h"

void ht_tally_start(void);

/* Hands over the bytes by world rank. Returns whether they are complete. */
bool ht_tally_stop(struct ht_table *totals);

bool ht_tally_is_on(void);

/* Counts a message that MPI has accepted: now, or at each start of a `persistent` request. */
void ht_tally_send(MPI_Comm comm, int rank, MPI_Count count, MPI_Datatype type,
                   const MPI_Request *persistent);

/* Counts one start of a persistent request. Open MPI gives a buffered send a new handle if its last
 * message is still on its way. */
void ht_tally_restart(MPI_Request before, MPI_Request after);

void ht_tally_forget(MPI_Request request);

/* Notes that some message could not be counted. */
void ht_tally_miss(void);

/* Defines MPI_NAME as PMPI_NAME followed by `counting`. Counting comes second so that it overlaps
 * the message's flight, and sees only arguments that MPI has checked. */
#define HT_COUNTED(name, parameters, arguments, counting)                                          \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        int code = PMPI_##name arguments;                                                          \
                                                                                                   \
        if (code == MPI_SUCCESS)                                                                   \
            (counting);                                                                            \
        return code;                                                                               \
    }

#endif
