#include "live/world.h"

#include "launch/launcher.h"
#include "live/live.h"

int ht_require_mpi(const char *what, const char *instead)
{
    (void)what, (void)instead;
    return HIERTOPO_SUCCESS;
}

bool ht_live_has_joined(void)
{
    int has_joined;

    MPI_Initialized(&has_joined);
    return has_joined;
}

int ht_world_open(const struct ht_arguments *arguments, struct ht_comm *world)
{
    /* MPI's default error handler ends the job, so this needs no check. */
    MPI_Init(NULL, NULL);
    HT_TRY(ht_comm_open_plain(MPI_COMM_WORLD, world));
    world->options = arguments->options;
    HT_TRY(ht_launch_check_world(world->size));
    return ht_comm_share_options(world, HIERTOPO_SUCCESS);
}

int ht_world_close(struct ht_comm *world, int status)
{
    const struct ht_launch launch = ht_launch_read();

    /* Where each process is a job of its own, the first that can know it speaks for all. */
    if (world->size == 1 && launch.rank > (launch.size > 1 ? 0 : 1))
        ht_set_error("%s", "");
    ht_comm_close(world);
    MPI_Finalize();
    /* Rank 0 fails for the job. Were the others to, a launcher could end it before it has said
     * why. */
    return world->rank == 0 ? status : HIERTOPO_SUCCESS;
}
