#include "machine/job.h"

#include "base/alloc.h"

#include <string.h>

void ht_job_free(struct ht_job *job)
{
    free(job->places);
    ht_fabric_free(&job->fabric);
    memset(job, 0, sizeof *job);
}

int ht_job_locate(struct ht_job *job, const struct ht_station stations[], const char *network_path)
{
    struct ht_fabric_query query = {.stations = stations, .size = job->size};
    int *station_of = NULL;
    int *world_ranks = NULL;
    int status = HIERTOPO_ERR_NOMEM;

    if (!HT_ALLOC(station_of, job->size) && !HT_ALLOC(world_ranks, job->size)) {
        for (int rank = 0; rank < job->size; rank++) {
            int leader = job->places[rank].host;
            station_of[rank] = leader == rank ? query.station_count++ : station_of[leader];
            world_ranks[rank] = job->places[rank].world_rank;
        }
        query.station_of = station_of;
        query.world_ranks = world_ranks;
        status = ht_fabric_locate(network_path, &query, &job->fabric);
    }
    free(station_of);
    free(world_ranks);
    return status;
}
