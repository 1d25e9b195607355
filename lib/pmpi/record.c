/* The life of a recording, from MPI_Init to MPI_Finalize. */
#include "draft.h"
#include "matrix.h"
#include "tally.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Room for the version of any MPI, not just of the one in mpi.h. */
#define VERSION_SIZE (8192 + MPI_MAX_LIBRARY_VERSION_STRING)

static MPI_Comm private_world;
static char path[2 * PATH_MAX]; /* on rank 0 */

/* Preloading gets past the check of mpi_abi.h; the crash that may follow would explain nothing. */
static bool is_built_for_this_mpi(void)
{
#ifdef OPEN_MPI
    static const char other[] = "MPICH";
#else
    static const char other[] = "Open MPI";
#endif
    char version[VERSION_SIZE] = "";
    int length;

    PMPI_Get_library_version(version, &length);
    if (strncmp(version, other, strlen(other)) != 0)
        return true;
    ht_warn("this program runs on %s, but libhiertopo-pmpi.so was built for another MPI", other);
    return false;
}

/* The program may change its working directory. A path that cannot be written is better known now
 * than after the run. */
static int settle_path(const char *name)
{
    char folder[PATH_MAX] = "";

    if (*name != '/' && !getcwd(folder, sizeof folder))
        return errno;
    if (snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name) >= PATH_MAX)
        return ENAMETOOLONG;
    return ht_draft_try(path);
}

static bool wants_recording(void)
{
    const char *name = getenv("HIERTOPO_RECORD");
    MPI_Comm parent;

    /* A spawned job inherits the variable, and would overwrite its parent's file. */
    PMPI_Comm_get_parent(&parent);
    if (!name || !*name || parent != MPI_COMM_NULL)
        return false;

    int error = settle_path(name);
    if (error)
        ht_warn("nothing is recorded: cannot write %s: %s", name, strerror(error));
    return !error;
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, the oldest last. So this runs
 * after the clean-up of every other library, whichever language's binding the program called. */
static int finish(MPI_Comm self, int keyval, void *value, void *state)
{
    struct ht_table row;
    bool is_complete = ht_tally_stop(&row);

    (void)self, (void)keyval, (void)value, (void)state;
    ht_table_sort(&row);
    ht_matrix_write(private_world, path, &row, is_complete);
    ht_table_clear(&row);
    PMPI_Comm_free(&private_world);
    return MPI_SUCCESS;
}

/* Rank 0 decides: launchers do not always pass a variable on to other hosts. */
static void begin(void)
{
    int keyval;
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int is_wanted = rank == 0 && wants_recording();
    PMPI_Bcast(&is_wanted, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (!is_wanted || ht_quiet_copy(MPI_COMM_WORLD, &private_world) != MPI_SUCCESS)
        return;

    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    PMPI_Comm_free_keyval(&keyval);
    ht_tally_start();
}

static int after_init(int code)
{
    if (code == MPI_SUCCESS && is_built_for_this_mpi())
        begin();
    return code;
}

int MPI_Init(int *argc, char ***argv)
{
    return after_init(PMPI_Init(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return after_init(PMPI_Init_thread(argc, argv, required, provided));
}
