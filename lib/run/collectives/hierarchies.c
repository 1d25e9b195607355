#include "run/collectives/hierarchies.h"

#include "base/alloc.h"
#include "run/network.h"
#include "run/world.h"

/* The program needs communicators too, and MPICH has only about 2,046. */
#define MOST_KEPT 8

static struct ht_kept table[MOST_KEPT];
static int keyval;

static void release(struct ht_kept *kept)
{
    hiertopo_hier_free(&kept->hier);
    free(kept->room);
    kept->room = NULL;
    kept->is_used = false;
}

static int release_attribute(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    release(value);
    return MPI_SUCCESS;
}

void ht_kept_start(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_attribute, &keyval, NULL);
}

void ht_kept_drop(MPI_Comm comm)
{
    PMPI_Comm_delete_attr(comm, keyval);
}

/* An entry's communicator may be gone, if the entry was built while that was being freed. */
void ht_kept_end(void)
{
    for (struct ht_kept *kept = table; kept < table + MOST_KEPT; kept++)
        release(kept);
    PMPI_Comm_free_keyval(&keyval);
}

struct ht_kept *ht_kept_find(MPI_Comm comm)
{
    struct ht_kept *kept;
    int found = 0;

    PMPI_Comm_get_attr(comm, keyval, &kept, &found);
    return found ? kept : NULL;
}

/* Running out of communicators must not meet the program's handler. */
static MPI_Comm copy_quietly(MPI_Comm comm)
{
    MPI_Errhandler handler;
    MPI_Comm copy;

    PMPI_Comm_get_errhandler(comm, &handler);
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    ht_quiet_copy(comm, &copy);
    PMPI_Comm_set_errhandler(comm, handler);
    PMPI_Errhandler_free(&handler);
    return copy;
}

static struct ht_kept *take_entry(void)
{
    for (struct ht_kept *kept = table; kept < table + MOST_KEPT; kept++)
        if (!atomic_exchange(&kept->is_used, true))
            return kept;
    return NULL;
}

/* Collective; agreed. */
static bool make(MPI_Comm copy, hiertopo_hier **hier)
{
    struct ht_comm comm;

    int status = ht_comm_open_unused(copy, ht_run_info, &comm);
    if (status == HIERTOPO_SUCCESS)
        status = ht_hier_make(&comm, "auto", MPI_INFO_NULL, hier);
    ht_comm_close(&comm);
    return status == HIERTOPO_SUCCESS;
}

/* Collective, also for a rank without an entry. */
static bool fill(MPI_Comm comm, struct ht_kept *kept)
{
    MPI_Comm copy = copy_quietly(comm);
    int size;

    PMPI_Comm_size(comm, &size);

    int can =
        kept && copy != MPI_COMM_NULL && HT_ALLOC(kept->room, 2 * (size_t)size) == HIERTOPO_SUCCESS;
    PMPI_Allreduce(MPI_IN_PLACE, &can, 1, MPI_INT, MPI_MIN, comm);
    can = can && kept && make(copy, &kept->hier);
    ht_comm_release(&copy);
    return can;
}

struct ht_kept *ht_kept_build(MPI_Comm comm, bool *was_short)
{
    *was_short = false;
    if (!ht_world_contains(comm))
        return NULL;

    struct ht_kept *kept = take_entry();
    *was_short = !fill(comm, kept);
    if (!*was_short && kept->hier->coll != HT_COLL_FLAT) {
        PMPI_Comm_set_attr(comm, keyval, kept);
        return kept;
    }
    if (kept)
        release(kept);
    return NULL;
}
