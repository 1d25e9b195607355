/* Another tool that intercepts MPI. It says so if it has seen a message. */
#include "program.h"

static int has_started;

void mpi_comm_size_(int *comm, int *size, int *error);

int MPI_Init(int *argc, char ***argv)
{
    const int code = PMPI_Init(argc, argv);

    has_started = 1;
    return code;
}

int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status *status)
{
    if (rank_in(MPI_COMM_WORLD) == 0)
        fputs("the tool has seen a message\n", stderr);
    return PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
                         source, recvtag, comm, status);
}

int MPI_Startall(int count, MPI_Request requests[])
{
    fputs("the tool has seen a start\n", stderr);
    return PMPI_Startall(count, requests);
}

int MPI_Barrier(MPI_Comm comm)
{
    fprintf(stderr, "the tool has seen a barrier%s\n",
            comm == MPI_COMM_WORLD ? " on the world" : "");
    return PMPI_Barrier(comm);
}

int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               int root, MPI_Comm comm)
{
    fprintf(stderr, "the tool has seen a reduce%s\n",
            comm == MPI_COMM_WORLD ? " on the world" : "");
    return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm)
{
    fputs("the tool has seen a split\n", stderr);
    return PMPI_Comm_split(comm, color, key, newcomm);
}

void mpi_comm_size_(int *comm, int *size, int *error)
{
    CHECK(has_started);
    *error = PMPI_Comm_size(FROM_FORTRAN(*comm), size);
}
