/* Point-to-point in all its forms, counted where it is sent. */
#include "tally.h"

#define MESSAGE(Count) Count count, MPI_Datatype type, int rank, int tag
#define COUNT_NOW ht_tally_send(comm, rank, count, type, NULL)
#define COUNT_AT_EACH_START ht_tally_send(comm, rank, count, type, request)

/* One send mode: blocking, immediate and persistent. */
#define MODE(blocking, immediate, c, Count)                                                        \
    HT_COUNTED(blocking##c, (const void *buffer, MESSAGE(Count), MPI_Comm comm),                   \
               (buffer, count, type, rank, tag, comm), COUNT_NOW)                                  \
    HT_COUNTED(immediate##c,                                                                       \
               (const void *buffer, MESSAGE(Count), MPI_Comm comm, MPI_Request *request),          \
               (buffer, count, type, rank, tag, comm, request), COUNT_NOW)                         \
    HT_COUNTED(blocking##_init##c,                                                                 \
               (const void *buffer, MESSAGE(Count), MPI_Comm comm, MPI_Request *request),          \
               (buffer, count, type, rank, tag, comm, request), COUNT_AT_EACH_START)

/* `Outcome` is a pointer to a status or to a request. */
#define EXCHANGES(name, c, Count, Outcome)                                                         \
    HT_COUNTED(                                                                                    \
        name##c,                                                                                   \
        (const void *buffer, MESSAGE(Count), void *in, Count in_count, MPI_Datatype in_type,       \
         int source, int in_tag, MPI_Comm comm, Outcome outcome),                                  \
        (buffer, count, type, rank, tag, in, in_count, in_type, source, in_tag, comm, outcome),    \
        COUNT_NOW)                                                                                 \
    HT_COUNTED(                                                                                    \
        name##_replace##c,                                                                         \
        (void *buffer, MESSAGE(Count), int source, int in_tag, MPI_Comm comm, Outcome outcome),    \
        (buffer, count, type, rank, tag, source, in_tag, comm, outcome), COUNT_NOW)

/* `c` is the suffix of the calls whose counts have that type. */
#define SENDS(c, Count)                                                                            \
    MODE(Send, Isend, c, Count)                                                                    \
    MODE(Bsend, Ibsend, c, Count)                                                                  \
    MODE(Ssend, Issend, c, Count)                                                                  \
    MODE(Rsend, Irsend, c, Count)                                                                  \
    EXCHANGES(Sendrecv, c, Count, MPI_Status *)

SENDS(, int)

#if MPI_VERSION >= 4
SENDS(_c, MPI_Count)
EXCHANGES(Isendrecv, , int, MPI_Request *)
EXCHANGES(Isendrecv, _c, MPI_Count, MPI_Request *)

HT_COUNTED(Psend_init,
           (const void *buffer, int partitions, MESSAGE(MPI_Count), MPI_Comm comm, MPI_Info info,
            MPI_Request *request),
           (buffer, partitions, count, type, rank, tag, comm, info, request),
           ht_tally_send(comm, rank, (partitions * count), type, request))
#endif

static int start(MPI_Request *request)
{
    MPI_Request before = request ? *request : MPI_REQUEST_NULL;
    int code = PMPI_Start(request);

    if (code == MPI_SUCCESS && request)
        ht_tally_restart(before, *request);
    return code;
}

int MPI_Start(MPI_Request *request)
{
    return start(request);
}

/* One by one, which the standard defines to be the same, to see each handle before and after. */
int MPI_Startall(int count, MPI_Request requests[])
{
    int code = MPI_SUCCESS;

    if (!ht_tally_is_on() || count <= 0 || !requests)
        return PMPI_Startall(count, requests);
    for (int i = 0; code == MPI_SUCCESS && i < count; i++)
        code = start(&requests[i]);
    return code;
}

/* Forgets first: once the request is freed, another thread may be given its handle. */
int MPI_Request_free(MPI_Request *request)
{
    if (request)
        ht_tally_forget(*request);
    return PMPI_Request_free(request);
}
