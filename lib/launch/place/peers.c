/* Local rank 0 listens on an abstract Unix socket, which leaves no file and cannot be reached from
 * another host. Each side talks only to processes of its own user. */
#include "launch/place/peers.h"

#include "base/alloc.h"
#include "base/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define RETRY_NANOSECONDS 10000000

struct exchange {
    const struct ht_launch *job;
    struct sockaddr_un address;
    char *items;
    size_t size;
};

static int with_time_limit(int socket, int seconds)
{
    const struct timeval limit = {.tv_sec = seconds};

    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    return socket;
}

static bool is_own(int socket)
{
    struct ucred other;
    socklen_t size = sizeof other;

    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 &&
           other.uid == geteuid();
}

static bool put(int socket, const void *bytes, size_t size)
{
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool get(int socket, void *bytes, size_t size)
{
    return recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

/* Sets links[rank], which is -1 until then. */
static bool admit(const struct exchange *exchange, int listener, int links[])
{
    int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    int rank;

    if (link < 0)
        return false;
    with_time_limit(link, HT_EXCHANGE_SECONDS);
    if (is_own(link) && get(link, &rank, sizeof rank) && rank > 0 &&
        rank < exchange->job->local_size && links[rank] < 0 &&
        get(link, exchange->items + (size_t)rank * exchange->size, exchange->size)) {
        links[rank] = link;
        return true;
    }
    close(link);
    return false;
}

static bool serve(const struct exchange *exchange, int listener)
{
    int count = exchange->job->local_size;
    int *links;

    if (bind(listener, (const struct sockaddr *)&exchange->address, sizeof exchange->address) !=
            0 ||
        listen(listener, count) != 0 || HT_ALLOC(links, count) != HIERTOPO_SUCCESS)
        return false;
    for (int rank = 0; rank < count; rank++)
        links[rank] = -1;

    int present = 1;
    while (present < count && admit(exchange, listener, links))
        present++;
    for (int rank = 1; rank < count; rank++) {
        if (present == count)
            put(links[rank], exchange->items, (size_t)count * exchange->size);
        if (links[rank] >= 0)
            close(links[rank]);
    }
    free(links);
    return present == count;
}

static bool join(const struct exchange *exchange, int link)
{
    const struct timespec pause = {.tv_nsec = RETRY_NANOSECONDS};
    const struct ht_launch *job = exchange->job;
    double deadline = ht_now() + HT_EXCHANGE_SECONDS;

    while (connect(link, (const struct sockaddr *)&exchange->address, sizeof exchange->address)) {
        if (ht_now() > deadline)
            return false;
        nanosleep(&pause, NULL);
    }
    /* Rank 0 gives up first, so that all come to the same end. */
    with_time_limit(link, 4 * HT_EXCHANGE_SECONDS);
    return is_own(link) && put(link, &job->local_rank, sizeof job->local_rank) &&
           put(link, exchange->items + (size_t)job->local_rank * exchange->size, exchange->size) &&
           get(link, exchange->items, (size_t)job->local_size * exchange->size);
}

bool ht_peers_exchange(const struct ht_launch *job, const char *topic, void *items, size_t size)
{
    struct exchange exchange = {job, {.sun_family = AF_UNIX}, items, size};

    if (job->local_size == 1 || job->key == 0)
        return job->local_size == 1;
    snprintf(exchange.address.sun_path + 1, sizeof exchange.address.sun_path - 1,
             "hiertopo/%u/%016" PRIx64 "/%s/%zu", (unsigned)geteuid(), job->key, topic, size);

    int own = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (own < 0)
        return false;
    with_time_limit(own, HT_EXCHANGE_SECONDS);

    bool done = job->local_rank == 0 ? serve(&exchange, own) : join(&exchange, own);
    close(own);
    return done;
}
