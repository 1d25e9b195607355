/* The life of a recording under HIERTOPO_RECORD, from MPI_Init to MPI_Finalize. */
#include "record.h"
#include "matrix.h"
#include "parts.h"
#include "tally.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Room for the version of any MPI, not just of the one in mpi.h. */
#define VERSION_SIZE (8192 + MPI_MAX_LIBRARY_VERSION_STRING)

static MPI_Comm private_world;
static char path[2 * PATH_MAX]; /* on rank 0 */

/* A binding that starts MPI by the PMPI_ name also sends by those names, which we do not see. */
static bool uses_mpi_names;
int ht_unseen_ranks;

/* Preloading gets past the check of mpi_abi.h; the crash that may follow would explain nothing. */
static bool is_built_for_this_mpi(void)
{
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
    const char *other = NULL; /* the standard ABI suits both */
#elif defined(OPEN_MPI)
    const char *other = "MPICH";
#else
    const char *other = "Open MPI";
#endif
    char version[VERSION_SIZE] = "";
    int length;

    PMPI_Get_library_version(version, &length);
    if (!other || strncmp(version, other, strlen(other)) != 0)
        return true;
    ht_warn("this program runs on %s, but libhiertopo-pmpi.so was built for another MPI", other);
    return false;
}

/* Settles the path now, since the program may change its working directory. */
static bool wants_recording(void)
{
    const char *name = getenv("HIERTOPO_RECORD");
    char folder[PATH_MAX] = "";

    if (!name || !*name || ht_is_spawned())
        return false;
    if (*name != '/' && !getcwd(folder, sizeof folder)) {
        ht_warn("nothing is recorded: cannot write %s: %s", name, strerror(errno));
        return false;
    }
    snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    return ht_can_record(path);
}

/* Whether any rank's messages are seen; rank 0 warns unless all are. */
static bool sees_any_rank(int rank)
{
    int size;

    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0 && ht_unseen_ranks > 0)
        ht_warn("%s %d of %d ranks call MPI by its PMPI_ names, as most Fortran bindings do. "
                "'hiertopo run --record' sees every language",
                ht_unseen_ranks == size ? "nothing is recorded:" : "the recording lacks messages:",
                ht_unseen_ranks, size);
    return ht_unseen_ranks < size;
}

static int finish(MPI_Comm self, int keyval, void *value, void *state)
{
    struct ht_tally tally;
    bool is_complete = ht_tally_stop(&tally);

    (void)self, (void)keyval, (void)value, (void)state;
    ht_matrix_write(private_world, path, &tally.totals, is_complete);
    ht_tally_free(&tally);
    PMPI_Comm_free(&private_world);
    return MPI_SUCCESS;
}

/* Rank 0 decides: launchers do not always pass a variable on to other hosts. */
static void begin(void)
{
    MPI_Request request;
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int sums[] = {rank == 0 && wants_recording(), !uses_mpi_names};
    PMPI_Iallreduce(MPI_IN_PLACE, sums, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    ht_wait_for_all(&request, HT_DEFAULT_WAIT, "Give libhiertopo-pmpi.so to every rank, or none");
    ht_unseen_ranks = sums[1];
    if (!sums[0] || !sees_any_rank(rank) ||
        ht_quiet_copy(MPI_COMM_WORLD, &private_world) != MPI_SUCCESS)
        return;
    ht_when_freed(MPI_COMM_SELF, finish);
    ht_tally_start(MPI_COMM_WORLD);
}

static int after_init(int code)
{
    static bool has_begun;

    if (code != MPI_SUCCESS || has_begun)
        return code;
    has_begun = true;
    if (is_built_for_this_mpi())
        begin();
    return code;
}

int MPI_Init(int *argc, char ***argv)
{
    uses_mpi_names = true;
    return after_init(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    uses_mpi_names = true;
    return after_init(PMPI_Init_thread(argc, argv, required, provided));
}

/* Every rank must take part in begin(), whichever name its language calls. */
int PMPI_Init(int *argc, char ***argv)
{
    int code = ((__typeof__(PMPI_Init) *)dlsym(RTLD_NEXT, "PMPI_Init"))(argc, argv);

    return uses_mpi_names ? code : after_init(code);
}

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int code = ((__typeof__(PMPI_Init_thread) *)dlsym(RTLD_NEXT, "PMPI_Init_thread"))(
        argc, argv, required, provided);

    return uses_mpi_names ? code : after_init(code);
}
