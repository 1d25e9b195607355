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

#define RETRY_NANOSECONDS 2000000

/* Longer than rank 0 waits for anything, so that it gives up first and all come to the same end. */
#define LINK_SECONDS 20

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

static bool admit(struct ht_peers *peers, int listener)
{
    int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    int rank;

    if (link < 0)
        return false;
    if (is_own(with_time_limit(link, LINK_SECONDS)) && get(link, &rank, sizeof rank) && rank > 0 &&
        rank < peers->count && peers->links[rank] < 0) {
        peers->links[rank] = link;
        return true;
    }
    close(link);
    return false;
}

/* Rank 0 may not be listening yet, or another process of its task may still have the address. */
static bool attach(int socket, bool listens, const struct sockaddr_un *address, int seconds)
{
    const struct timespec pause = {.tv_nsec = RETRY_NANOSECONDS};
    const struct sockaddr *name = (const struct sockaddr *)address;
    const double deadline = ht_now() + seconds;

    while (listens ? bind(socket, name, sizeof *address) : connect(socket, name, sizeof *address)) {
        if (ht_now() > deadline)
            return false;
        nanosleep(&pause, NULL);
    }
    return true;
}

static bool serve(struct ht_peers *peers, const struct sockaddr_un *address, int seconds)
{
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int present = 1;

    if (listener < 0)
        return false;
    if (attach(with_time_limit(listener, seconds), true, address, seconds) &&
        listen(listener, peers->count) == 0)
        while (present < peers->count && admit(peers, listener))
            present++;
    close(listener);
    return present == peers->count;
}

static bool join(struct ht_peers *peers, const struct sockaddr_un *address, int seconds)
{
    const int link = peers->links[0] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    return link >= 0 && attach(with_time_limit(link, LINK_SECONDS), false, address, seconds) &&
           is_own(link) && put(link, &peers->rank, sizeof peers->rank);
}

void ht_peers_part(struct ht_peers *peers)
{
    for (int rank = 0; peers->links && rank < peers->count; rank++)
        if (peers->links[rank] >= 0)
            close(peers->links[rank]);
    free(peers->links);
    *peers = (struct ht_peers){0};
}

static bool stay_if(bool is_well, struct ht_peers *peers)
{
    if (!is_well)
        ht_peers_part(peers);
    return is_well;
}

bool ht_peers_meet(const struct ht_launch *job, int seconds, struct ht_peers *peers)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char all_came = 1;

    *peers = (struct ht_peers){0};
    if (job->key == 0 || HT_ALLOC(peers->links, job->local_size) != HIERTOPO_SUCCESS)
        return false;
    peers->rank = job->local_rank;
    for (; peers->count < job->local_size; peers->count++)
        peers->links[peers->count] = -1;
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "hiertopo/%u/%016" PRIx64 "/%d",
             (unsigned)geteuid(), job->key, job->local_size);
    return stay_if((peers->rank == 0 ? serve : join)(peers, &address, seconds), peers) &&
           ht_peers_broadcast(peers, &all_came, sizeof all_came);
}

bool ht_peers_broadcast(struct ht_peers *peers, void *bytes, size_t size)
{
    bool is_well = peers->links && (peers->rank == 0 || get(peers->links[0], bytes, size));

    for (int rank = 1; is_well && peers->rank == 0 && rank < peers->count; rank++)
        is_well = put(peers->links[rank], bytes, size);
    return stay_if(is_well, peers);
}

bool ht_peers_gather(struct ht_peers *peers, void *items, size_t size)
{
    char *bytes = items;
    bool is_well = peers->links && (peers->rank == 0 ||
                                    put(peers->links[0], bytes + (size_t)peers->rank * size, size));

    for (int rank = 1; is_well && peers->rank == 0 && rank < peers->count; rank++)
        is_well = get(peers->links[rank], bytes + (size_t)rank * size, size);
    return stay_if(is_well, peers);
}
