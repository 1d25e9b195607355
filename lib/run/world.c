#include "run/world.h"

#include "base/status.h"
#include "run/wrappers.h"

#include <dlfcn.h>

MPI_Comm ht_world = MPI_COMM_WORLD;

static bool is_renumbered(void)
{
    return ht_world != MPI_COMM_WORLD;
}

/* The program's attributes are deleted when, and only if, this MPI deletes those of the world. */
static int free_renumbered(MPI_Comm original, int keyval, void *value, void *state)
{
    MPI_Comm renumbered = ht_world;

    (void)original, (void)keyval, (void)value, (void)state;
    int code = PMPI_Comm_free(&renumbered);
    ht_world = MPI_COMM_WORLD;
    return code;
}

void ht_world_replace(MPI_Comm renumbered)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;

    PMPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    PMPI_Comm_set_name(renumbered, name);
    ht_when_freed(MPI_COMM_WORLD, free_renumbered);
    PMPI_Comm_rank(MPI_COMM_WORLD, &ht_run_launched_rank);
    ht_world = renumbered;
}

static bool contains_group(MPI_Comm comm, int get_group(MPI_Comm, MPI_Group *))
{
    MPI_Group members, world, strangers;
    int count;

    get_group(comm, &members);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_difference(members, world, &strangers);
    PMPI_Group_size(strangers, &count);
    if (strangers != MPI_GROUP_EMPTY)
        PMPI_Group_free(&strangers);
    PMPI_Group_free(&world);
    PMPI_Group_free(&members);
    return count == 0;
}

bool ht_world_contains(MPI_Comm comm)
{
    int is_inter = 0;

    PMPI_Comm_test_inter(comm, &is_inter);
    return comm == ht_world || (contains_group(comm, PMPI_Comm_group) &&
                                (!is_inter || contains_group(comm, PMPI_Comm_remote_group)));
}

/* Asks a Fortran binding for the size of the world, while that stands for MPI_COMM_SELF. By its
 * profiling name, since another tool may have the plain one, and has yet to set itself up. */
static bool reaches_wrappers(const char *name)
{
    void (*get_size)(void *, void *, void *) = (__typeof__(get_size))dlsym(RTLD_DEFAULT, name);
    union ht_fortran_integer world = {{0}}, size = {{0}}, error;

    world.value = HT_COMM_TO_FORTRAN(MPI_COMM_WORLD);
    size.value = 1;
    ht_world = MPI_COMM_SELF;
    if (get_size)
        get_size(&world, &size, &error);
    ht_world = MPI_COMM_WORLD;
    return size.value == 1;
}

int ht_world_check_reach(void)
{
    int major;
    int minor;

    PMPI_Get_version(&major, &minor);
    if (major > MPI_VERSION || (major == MPI_VERSION && minor > MPI_SUBVERSION))
        return ht_fail(HIERTOPO_ERR_MPI,
                       "the program's library has the calls of MPI %d.%d, but hiertopo was built "
                       "for those of %d.%d",
                       major, minor, MPI_VERSION, MPI_SUBVERSION);
    if (!reaches_wrappers("pmpi_comm_size_") || !reaches_wrappers("pmpi_comm_size_f08_") ||
        !reaches_wrappers("pmpir_comm_size_f08_"))
        return ht_fail(HIERTOPO_ERR_MPI, "the program's Fortran calls cannot be intercepted");
    return HIERTOPO_SUCCESS;
}

/* Errors that belong to no communicator go to the original world. */
int ht_world_set_errhandler(int next(MPI_Comm, MPI_Errhandler), MPI_Comm comm,
                            MPI_Errhandler handler)
{
    int code = next(comm, handler);

    if (code != MPI_SUCCESS || comm != MPI_COMM_WORLD || !is_renumbered())
        return code;
    return PMPI_Comm_set_errhandler(ht_world, handler);
}

/* The program's own attributes are on the renumbered world, so that MPI_Comm_dup copies them. But
 * Open MPI keeps the predefined ones only on the original and its duplicates. */
static bool is_on_original(int keyval)
{
    return is_renumbered() && (keyval == MPI_TAG_UB || keyval == MPI_HOST || keyval == MPI_IO ||
                               keyval == MPI_WTIME_IS_GLOBAL || keyval == MPI_APPNUM ||
                               keyval == MPI_UNIVERSE_SIZE || keyval == MPI_LASTUSEDCODE);
}

int ht_world_get_attr(int next(MPI_Comm, int, void *, int *), MPI_Comm comm, int keyval,
                      void *value, int *found)
{
    int code = next(comm, keyval, value, found);

    if (code == MPI_SUCCESS && !*found && is_on_original(keyval))
        code = next(MPI_COMM_WORLD, keyval, value, found);
    return code;
}

static ht_fint *in_fortran(MPI_Comm comm, union ht_fortran_integer *room)
{
    *room = (union ht_fortran_integer){{0}};
    room->value = HT_COMM_TO_FORTRAN(comm);
    return &room->value;
}

static ht_fint *renumber_fortran(ht_fint *comm, union ht_fortran_integer *room)
{
    return is_renumbered() && *comm == HT_COMM_TO_FORTRAN(MPI_COMM_WORLD)
               ? in_fortran(ht_world, room)
               : comm;
}

int ht_world_fortran_get_attr(int next(ht_fint *, ht_fint *, void *, ht_fint *, void *),
                              ht_fint *comm, ht_fint *keyval, void *value, ht_fint *found,
                              void *error)
{
    union ht_fortran_integer room;

    next(renumber_fortran(comm, &room), keyval, value, found, error);
    if (!*found && is_on_original(*keyval))
        next(in_fortran(MPI_COMM_WORLD, &room), keyval, value, found, error);
    return MPI_SUCCESS;
}

int ht_world_fortran_set_attr(int next(ht_fint *, ht_fint *, void *, void *), ht_fint *comm,
                              ht_fint *keyval, void *value, void *error)
{
    union ht_fortran_integer room;

    return next(renumber_fortran(comm, &room), keyval, value, error);
}
