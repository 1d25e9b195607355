#include "comm/survey/survey.h"

#include "comm/gather.h"
#include "comm/split/color.h"
#include "live/live.h"
#include "live/world.h"

#include <stdlib.h>

int ht_live_machine(const struct ht_arguments *arguments, int flags, hiertopo_machine **machine)
{
    struct ht_comm world;

    int status = ht_world_open(arguments, &world);
    if (status == HIERTOPO_SUCCESS)
        status = ht_survey_machine(&world, flags, machine);
    return ht_world_close(&world, status);
}

/* Collective. */
static int gather_verdicts(const struct ht_comm *world, const struct ht_hint *hint,
                           struct ht_verdict **verdicts)
{
    struct ht_survey survey;
    struct ht_gathered all;
    struct ht_verdict mine;

    int status = ht_survey_open(world, 0, &survey);
    if (status == HIERTOPO_SUCCESS)
        status = ht_hint_color(&survey, hint, false, &mine);
    ht_survey_close(&survey);
    status = ht_gather_after(world, status, world->mpi, &mine, 1, sizeof mine, &all);
    *verdicts = all.items;
    free(all.starts);
    return status;
}

int ht_live_verdicts(const struct ht_arguments *arguments, const struct ht_hint *hint, int *size,
                     struct ht_verdict **verdicts)
{
    struct ht_comm world;

    int status = ht_world_open(arguments, &world);
    if (status == HIERTOPO_SUCCESS)
        status = gather_verdicts(&world, hint, verdicts);
    *size = world.size;
    return ht_world_close(&world, status);
}
