#include "comm/reorder/call.h"

#include "comm/info.h"
#include "map/registry.h"

int ht_reorder_open(MPI_Comm user, struct ht_reorder_call *call)
{
    call->their_floats = ht_set_floats_aside();
    call->made = MPI_COMM_NULL;
    HT_TRY(ht_comm_open(user, call->info, &call->comm));
    call->order = (struct ht_order){.new_rank = call->comm.rank,
                                    .report = {.cost_before = HIERTOPO_NONE,
                                               .cost_after = HIERTOPO_NONE,
                                               .between_hosts_before = HIERTOPO_NONE,
                                               .between_hosts_after = HIERTOPO_NONE,
                                               .kept = HIERTOPO_KEPT_ASKED}};
    return HIERTOPO_SUCCESS;
}

int ht_reorder_agree(struct ht_reorder_call *call, int status, struct ht_argument own[], int count)
{
    enum {
        INFO,
        REORDER,
        NEWCOMM,
        OWN
    };
    struct ht_argument all[OWN + HT_MAX_OWN_ARGUMENTS] = {
        [INFO] = {.is_absent = call->info == MPI_INFO_NULL},
        [REORDER] = ht_flag_argument(&call->reorder, "reorder = 0", "another value"),
        [NEWCOMM] = ht_flag_argument(&call->wants_comm, "NULL for newcomm", "an address"),
    };
    struct ht_mapper mapper;

    if (call->comm.rank == 0 && ht_mapper_find(call->comm.options.mapper, &mapper))
        status = HIERTOPO_ERR_OPTION;
    for (int i = 0; i < count; i++)
        all[OWN + i] = own[i];
    HT_TRY(ht_agree_on_arguments(&call->comm, status, all, OWN + count));
    for (int i = 0; i < count; i++)
        own[i] = all[OWN + i];
    call->passes_info = !all[INFO].is_absent;
    return HIERTOPO_SUCCESS;
}

int ht_reorder_split(struct ht_reorder_call *call)
{
    const int new_rank = call->order.new_rank;
    const bool is_in = new_rank != HIERTOPO_NONE;

    HT_TRY(ht_permutation_create(&call->comm, &call->order, &call->permutation));
    return ht_agree_on_made(&call->comm,
                            MPI_Comm_split(call->comm.user, is_in ? 0 : MPI_UNDEFINED,
                                           is_in ? new_rank : 0, &call->made),
                            &call->made);
}

int ht_reorder_replace(struct ht_reorder_call *call, int code, const MPI_Comm *topology)
{
    ht_comm_release(&call->made);
    HT_TRY_MPI(code);
    call->made = *topology;
    return HIERTOPO_SUCCESS;
}

int ht_reorder_attach(struct ht_reorder_call *call, int status)
{
    if (call->passes_info) {
        HT_TRY(ht_agree(&call->comm, status));
        status = ht_info_pass_on(call->info, &call->made);
    }
    if (status == HIERTOPO_SUCCESS && call->made != MPI_COMM_NULL)
        status = ht_permutation_attach(call->permutation, call->made);
    return ht_agree(&call->comm, status);
}

int ht_reorder_close(struct ht_reorder_call *call, int status, int *new_rank, MPI_Comm *newcomm)
{
    if (status != HIERTOPO_SUCCESS)
        ht_comm_release(&call->made);
    if (new_rank)
        *new_rank = status == HIERTOPO_SUCCESS ? call->order.new_rank : HIERTOPO_NONE;
    if (newcomm)
        *newcomm = call->made;
    ht_permutation_release(call->permutation);
    ht_comm_close(&call->comm);
    fesetenv(&call->their_floats);
    return status;
}
