#include <hiertopo/device.h>

#include "base/alloc.h"
#include "base/floats.h"
#include "base/sized.h"
#include "comm/survey/survey.h"

#include <string.h>

struct answer {
    hiertopo_device gpu;
    hiertopo_device nic;
};

static int answer_all(const hiertopo_machine *machine, struct answer **all)
{
    HT_TRY(HT_ALLOC(*all, machine->size));
    for (int rank = 0; rank < machine->size; rank++) {
        struct answer *answer = *all + rank;

        answer->gpu.size = answer->nic.size = sizeof(hiertopo_device);
        HT_TRY(hiertopo_machine_devices(machine, rank, &answer->gpu, &answer->nic));
    }
    return HIERTOPO_SUCCESS;
}

/* Collective. Only a host's leader knows its devices. */
static int ask_leader(const struct ht_survey *survey, struct answer *mine)
{
    const struct ht_survey_part *part = ht_survey_source(survey);
    HT_AUTO_FREE struct answer *all = NULL;

    HT_TRY(
        ht_agree(survey->comm, part->machine ? answer_all(part->machine, &all) : HIERTOPO_SUCCESS));
    return ht_mpi_status(
        MPI_Scatter(all, sizeof *all, MPI_BYTE, mine, sizeof *mine, MPI_BYTE, 0, part->ranks));
}

/* What only the process itself can know. */
static void add_own_view(const struct ht_survey *survey, hiertopo_device *gpu)
{
    for (int i = 0; i < survey->visible->count; i++) {
        const struct ht_visible_gpu *seen = &survey->visible->gpus[i];

        if (survey->gpus.devices[seen->device].number != gpu->number)
            continue;
        gpu->ordinal = seen->ordinal == HT_ABSENT ? HIERTOPO_NONE : seen->ordinal;
        memcpy(gpu->uuid, seen->uuid, sizeof gpu->uuid);
    }
}

/* Collective. */
static int assign(const struct ht_comm *comm, hiertopo_device *gpu, hiertopo_device *nic)
{
    struct ht_survey survey;
    struct answer mine;

    HT_TRY(ht_agree(comm, ht_devices_clear(gpu, nic)));
    int status = ht_survey_open(comm, HT_SURVEY_DEVICES, &survey);
    if (status == HIERTOPO_SUCCESS)
        status = ask_leader(&survey, &mine);
    if (status == HIERTOPO_SUCCESS)
        add_own_view(&survey, &mine.gpu);
    ht_survey_close(&survey);
    HT_TRY(status);
    ht_sized_copy(gpu, &mine.gpu);
    ht_sized_copy(nic, &mine.nic);
    return HIERTOPO_SUCCESS;
}

int hiertopo_device_assign(MPI_Comm comm, MPI_Info info, hiertopo_device *gpu, hiertopo_device *nic)
{
    HT_SHIELD_FLOATS();
    struct ht_comm ours;

    ht_devices_clear(gpu, nic);

    int status = ht_comm_open(comm, info, &ours);
    if (status == HIERTOPO_SUCCESS)
        status = assign(&ours, gpu, nic);
    ht_comm_close(&ours);
    return status;
}
