#include "ledger.h"

#include <pthread.h>

#define ROOM 20000
#define THREADS 2
#define ROUNDS 20

static int out[ROOM];
static int in[ROOM];

/* The world backwards, where the next rank is the world's previous one. */
struct ring {
    MPI_Comm comm;
    int next, previous, next_in_world;
};

static struct ring open_ring(void)
{
    int rank = SIZE - 1 - rank_in(MPI_COMM_WORLD);
    struct ring ring = {MPI_COMM_NULL, (rank + 1) % SIZE, (rank + SIZE - 1) % SIZE,
                        (rank_in(MPI_COMM_WORLD) + SIZE - 1) % SIZE};

    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &ring.comm);
    return ring;
}

/* Posts the receive first, as a ready send needs. */
static MPI_Request expect(const struct ring *ring, int count)
{
    MPI_Request request;

    MPI_Irecv(in, count, MPI_INT, ring->previous, 0, ring->comm, &request);
    MPI_Barrier(ring->comm);
    expect_sent(ring->next_in_world, count * (int64_t)sizeof(int));
    return request;
}

static void wait_for(MPI_Request *request)
{
    assert_int_equal(MPI_Wait(request, MPI_STATUS_IGNORE), MPI_SUCCESS);
}

#define MESSAGE(count) out, (count), MPI_INT, ring.next, 0, ring.comm

#define MODE(blocking, immediate, c)                                                               \
    received = expect(&ring, 1);                                                                   \
    MPI_##blocking##c(MESSAGE(1));                                                                 \
    wait_for(&received);                                                                           \
    received = expect(&ring, 2);                                                                   \
    MPI_##immediate##c(MESSAGE(2), &sent);                                                         \
    wait_for(&sent), wait_for(&received);                                                          \
    received = expect(&ring, 3);                                                                   \
    MPI_##blocking##_init##c(MESSAGE(3), &sent);                                                   \
    MPI_Start(&sent);                                                                              \
    wait_for(&sent), wait_for(&received);                                                          \
    MPI_Request_free(&sent)

#define EXCHANGES(name, c, outcome, completion)                                                    \
    MPI_##name##c(out, 5, MPI_INT, ring.next, 0, in, 9, MPI_INT, ring.previous, 0, ring.comm,      \
                  (outcome));                                                                      \
    (completion);                                                                                  \
    MPI_##name##_replace##c(in, 6, MPI_INT, ring.next, 0, ring.previous, 0, ring.comm, (outcome)); \
    (completion);                                                                                  \
    expect_sent(ring.next_in_world, 11 * sizeof(int))

#define SENDS(c)                                                                                   \
    MODE(Send, Isend, c);                                                                          \
    MODE(Bsend, Ibsend, c);                                                                        \
    MODE(Ssend, Issend, c);                                                                        \
    MODE(Rsend, Irsend, c);                                                                        \
    EXCHANGES(Sendrecv, c, MPI_STATUS_IGNORE, (void)0)

void send_in_every_mode(void **state)
{
    struct ring ring = open_ring();
    MPI_Request received;
    MPI_Request sent;
    MPI_Datatype gappy;
    (void)state;

    SENDS();
#if MPI_VERSION >= 4
    SENDS(_c);
    EXCHANGES(Isendrecv, , &sent, wait_for(&sent));
    EXCHANGES(Isendrecv, _c, &sent, wait_for(&sent));

    MPI_Precv_init(in, 4, 3, MPI_INT, ring.previous, 0, ring.comm, MPI_INFO_NULL, &received);
    MPI_Psend_init(out, 4, 3, MPI_INT, ring.next, 0, ring.comm, MPI_INFO_NULL, &sent);
    MPI_Start(&received), MPI_Start(&sent);
    MPI_Pready_range(0, 3, sent);
    wait_for(&sent), wait_for(&received);
    MPI_Request_free(&sent), MPI_Request_free(&received);
    expect_sent(ring.next_in_world, 12 * sizeof(int));
#endif

    /* The data counts, not its extent; and nothing goes to nobody, or with a failed call. */
    MPI_Type_vector(3, 2, 10, MPI_INT, &gappy);
    MPI_Type_commit(&gappy);
    received = expect(&ring, 12);
    MPI_Send(out, 2, gappy, ring.next, 0, ring.comm);
    wait_for(&received);
    MPI_Type_free(&gappy);
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, ring.comm);
    MPI_Comm_set_errhandler(ring.comm, MPI_ERRORS_RETURN);
    assert_int_not_equal(MPI_Send(out, 1, MPI_INT, ring.next, -5, ring.comm), MPI_SUCCESS);
    MPI_Comm_free(&ring.comm);
}

void start_persistent_requests(void **state)
{
    struct ring ring = open_ring();
    MPI_Request requests[2];
    MPI_Status statuses[2];
    (void)state;

    /* Large, and started again before it is received. */
    MPI_Bsend_init(MESSAGE(ROOM), &requests[0]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(1, requests);
        wait_for(&requests[0]);
    }
    for (int i = 0; i < 3; i++) {
        requests[1] = expect(&ring, ROOM);
        wait_for(&requests[1]);
    }
    MPI_Request_free(&requests[0]);

    /* One that is never started; then a receive that may well get its handle. */
    MPI_Send_init(MESSAGE(100), &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Recv_init(in, 7, MPI_INT, ring.previous, 0, ring.comm, &requests[0]);
    MPI_Send_init(MESSAGE(7), &requests[1]);
    for (int i = 0; i < 5; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        expect_sent(ring.next_in_world, 7 * sizeof(int));
    }
    MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);
    MPI_Comm_free(&ring.comm);
}

static void swap(MPI_Comm comm, int rank, int count)
{
    int buffer[SIZE];

    MPI_Sendrecv(out, count, MPI_INT, rank, 0, buffer, count, MPI_INT, rank, 0, comm,
                 MPI_STATUS_IGNORE);
}

/* Each pairing may reuse the handles of the one before, for other processes. */
void send_between_groups(void **state)
{
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm half;
    MPI_Comm inter;
    (void)state;

    for (int mask = 1; mask < SIZE; mask++) {
        int partner = rank ^ mask;

        MPI_Comm_split(MPI_COMM_WORLD, rank < partner ? rank : partner, rank, &half);
        swap(half, 1 - rank_in(half), mask);
        expect_sent(partner, mask * (int64_t)sizeof(int));
        MPI_Comm_free(&half);
    }

    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 9, &inter);
    swap(inter, rank % 2, 4);
    expect_sent(rank ^ 2, 4 * sizeof(int));
    MPI_Comm_free(&inter), MPI_Comm_free(&half);

    swap(MPI_COMM_SELF, 0, 1);
    expect_sent(rank, sizeof(int));
}

static void *send_rounds(void *shared)
{
    const struct ring *ring = shared;

    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request request;

        MPI_Send_init(out, 1, MPI_INT, ring->next, 0, ring->comm, &request);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    }
    return NULL;
}

void send_from_threads(void **state)
{
    pthread_t threads[THREADS];
    MPI_Request requests[THREADS * ROUNDS];
    int level;
    (void)state;

    MPI_Query_thread(&level);
    if (level != MPI_THREAD_MULTIPLE)
        skip();

    struct ring ring = open_ring();
    for (int i = 0; i < THREADS * ROUNDS; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, ring.previous, 0, ring.comm, &requests[i]);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, send_rounds, &ring), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS * ROUNDS; i++)
        wait_for(&requests[i]);
    expect_sent(ring.next_in_world, sizeof(int) * THREADS * ROUNDS);
    MPI_Comm_free(&ring.comm);
}
