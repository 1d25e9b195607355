/* All ranks race to create one file of an agreed, random name. In each directory that really is
 * distinct exactly one wins, and writes its rank there for the others to read. That takes one
 * round however many directories there are, and nobody lists a directory. */
#include "comm/split/filesystem.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct marker {
    const char *directory;
    char *path;
    bool is_mine;
    int refusal; /* the errno of an attempt to create it that failed */
};

static int file_error(const char *verb, const struct marker *marker, int error)
{
    char text[128];

    return ht_fail(HIERTOPO_ERR_FILE, "cannot %s a file in '%.512s': %s", verb, marker->directory,
                   strerror_r(error, text, sizeof text));
}

/* Collective. */
static int name_marker(const struct ht_comm *comm, struct marker *marker)
{
    uint64_t nonce = 0;
    int status = HIERTOPO_SUCCESS;

    if (comm->rank == 0 && getentropy(&nonce, sizeof nonce) != 0)
        status = file_error("name", marker, errno);

    int sent = ht_mpi_status(MPI_Bcast(&nonce, 1, MPI_UINT64_T, 0, comm->mpi));
    HT_TRY(status ? status : sent);
    return ht_format(&marker->path, "%s/.hiertopo-%016" PRIx64, marker->directory, nonce);
}

static bool is_missing(const char *directory)
{
    struct stat facts;

    if (stat(directory, &facts) != 0)
        return errno == ENOENT || errno == ENOTDIR;
    return !S_ISDIR(facts.st_mode);
}

/* A refusal is no failure yet: another rank may be allowed to write where this one may only read.
 */
static int race(struct marker *marker, int rank)
{
    int file = open(marker->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);

    if (file < 0) {
        marker->refusal = errno;
        return HIERTOPO_SUCCESS;
    }
    marker->is_mine = true;

    errno = ENOSPC; /* stands for a short write */
    int error = write(file, &rank, sizeof rank) == sizeof rank ? 0 : errno;
    if (close(file) != 0 && !error)
        error = errno;
    return error ? file_error("write", marker, error) : HIERTOPO_SUCCESS;
}

static int read_winner(const struct marker *marker, int *winner)
{
    int file = open(marker->path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

    if (file < 0)
        return marker->refusal == EEXIST ? file_error("read", marker, errno)
                                         : file_error("create", marker, marker->refusal);

    errno = EIO; /* stands for a short read */
    int error = read(file, winner, sizeof *winner) == sizeof *winner ? 0 : errno;
    close(file);
    return error ? file_error("read", marker, error) : HIERTOPO_SUCCESS;
}

int ht_filesystem_key(const struct ht_comm *comm, const char *directory, int *key,
                      struct ht_verdict *verdict)
{
    struct marker marker = {.directory = directory};

    *key = comm->rank;
    if (!verdict->why && is_missing(directory))
        verdict->why = HT_WHY_NO_DIRECTORY;

    /* Each agreement is also the barrier between one step and the next. */
    int status = ht_agree(comm, name_marker(comm, &marker));
    if (status == HIERTOPO_SUCCESS && !verdict->why)
        status = race(&marker, comm->rank);
    status = ht_agree(comm, status);
    if (status == HIERTOPO_SUCCESS && !verdict->why && !marker.is_mine)
        status = read_winner(&marker, key);
    status = ht_agree(comm, status);
    if (marker.is_mine && unlink(marker.path) != 0 && status == HIERTOPO_SUCCESS)
        status = file_error("remove", &marker, errno);
    free(marker.path);
    return status;
}
