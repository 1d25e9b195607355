/* The mode `distributed`: carries the letters of map/divide/divide.h. */
#include "comm/reorder/modes.h"
#include "comm/reorder/post.h"
#include "map/divide/divide.h"

int ht_solve_distributed(const struct ht_comm *comm, struct ht_problem *problem)
{
    struct ht_divider divider = {
        .rank = comm->rank, .size = comm->size, .options = ht_options_for_map(&comm->options)};
    struct ht_mail outbox = {0};
    int status = HIERTOPO_SUCCESS;

    if (comm->rank == 0)
        status =
            ht_divider_start(&divider, problem->graph, problem->slots, problem->mapping, &outbox);
    while ((status = ht_agree(comm, status)) == HIERTOPO_SUCCESS) {
        struct ht_mail inbox;
        int sends = outbox.count > 0;
        int any_sends;

        status = ht_mpi_status(MPI_Allreduce(&sends, &any_sends, 1, MPI_INT, MPI_MAX, comm->mpi));
        if (status != HIERTOPO_SUCCESS || !any_sends)
            break;
        status = ht_post(comm, &outbox, &inbox);
        ht_mail_free(&outbox);
        if (status == HIERTOPO_SUCCESS)
            status = ht_divider_step(&divider, &inbox, &outbox);
        ht_mail_free(&inbox);
    }
    problem->result = divider.report;
    ht_mail_free(&outbox);
    ht_divider_free(&divider);
    return status;
}
