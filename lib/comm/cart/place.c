/* The decisions on a grid that need the machine. Rank 0 makes them, and no edge is sent. */
#include "base/alloc.h"
#include "base/log.h"
#include "comm/cart/grid_call.h"
#include "comm/survey/survey.h"
#include "map/grid/choice.h"

#include <strings.h>

/* Collective; agreed. The slots are rank 0's; the report counts the pinned ranks. */
static int find_slots(const struct ht_comm *comm, hiertopo_slots **slots,
                      hiertopo_reorder_report *report)
{
    struct ht_survey survey;

    int status = ht_survey_open(comm, HT_SURVEY_MAPPING | HT_SURVEY_JOB, &survey);
    if (status == HIERTOPO_SUCCESS)
        status = ht_survey_slots(&survey, slots);
    report->pinned = survey.pinned;
    report->pins_refused = survey.pins_refused;
    ht_survey_close(&survey);
    return status;
}

int ht_cart_choose_dims(const struct ht_comm *comm, const int64_t extents[], struct ht_grid *grid)
{
    hiertopo_reorder_report unused;
    hiertopo_slots *slots = NULL;

    /* With `bind` this pins too: the blocks must suit the cores that reordering will see. */
    int status = find_slots(comm, &slots, &unused);
    if (status == HIERTOPO_SUCCESS && comm->rank == 0)
        status = ht_grid_choose_dims(extents, slots, grid);
    hiertopo_slots_free(slots);
    HT_TRY(ht_agree(comm, status));
    return ht_mpi_status(MPI_Bcast(grid, sizeof *grid, MPI_BYTE, 0, comm->mpi));
}

static int place_as_graph(const struct ht_comm *comm, const struct ht_grid *grid,
                          struct ht_order *order)
{
    struct ht_edge edges[2 * HT_MAX_DIMS];

    return ht_order_find(comm, edges, ht_grid_edges(grid, comm->rank, edges), order);
}

struct decision {
    struct ht_grid_choice choice;
    bool needs_graph; /* only a graph's mapping can keep rank 0 where it is */
};

static int decide(const struct ht_comm *comm, const struct ht_grid *grid,
                  const hiertopo_slots *slots, struct decision *decision, int by_slot[])
{
    const hiertopo_map_options options = ht_options_for_map(&comm->options);
    const struct ht_grid_choice *choice = &decision->choice;

    HT_TRY(ht_grid_choose(grid, slots, &options, &decision->choice, by_slot));
    if (choice->report.kept != HIERTOPO_KEPT_NOT || choice->in_blocks)
        return HIERTOPO_SUCCESS;
    for (int slot = 0; slot < slots->count; slot++)
        if (by_slot[slot] == 0)
            decision->needs_graph = ht_order_isolates_rank_0(slots, slot);
    return HIERTOPO_SUCCESS;
}

static int place_as_grid(const struct ht_comm *comm, const struct ht_grid *grid,
                         struct ht_order *order)
{
    const double start = ht_now();
    struct decision decision = {0};
    const struct ht_grid_choice *choice = &decision.choice;
    HT_AUTO_FREE int *by_slot = NULL;
    hiertopo_slots *slots = NULL;

    int status = find_slots(comm, &slots, &order->report);
    if (status == HIERTOPO_SUCCESS && comm->rank == 0) {
        status = HT_ALLOC(by_slot, comm->size);
        status = status ? status : decide(comm, grid, slots, &decision, by_slot);
    }
    hiertopo_slots_free(slots);
    HT_TRY(ht_agree(comm, status));

    HT_TRY_MPI(MPI_Bcast(&decision, sizeof decision, MPI_BYTE, 0, comm->mpi));
    if (decision.needs_graph)
        return place_as_graph(comm, grid, order);
    if (choice->report.kept == HIERTOPO_KEPT_NOT) {
        HT_TRY_MPI(MPI_Scatter(by_slot, 1, MPI_INT, &order->new_rank, 1, MPI_INT, 0, comm->mpi));
        if (choice->in_blocks)
            order->new_rank = ht_blocks_cell(grid, &choice->blocks, order->new_rank);
    }
    order->report.between_hosts_before = choice->between_hosts_before;
    order->report.between_hosts_after = choice->between_hosts_after;
    order->report.mode = choice->by_mapper ? HIERTOPO_MODE_CENTRALIZED : HIERTOPO_MODE_NONE;
    order->report.seconds = ht_now() - start;
    ht_order_report(comm, "as a grid", &choice->report, &order->report);
    return HIERTOPO_SUCCESS;
}

static int place(const struct ht_comm *members, const struct ht_grid *grid, struct ht_order *order)
{
    if (members->options.mode == HT_MODE_NODE || members->options.mode == HT_MODE_HOSTS ||
        strcasecmp(members->options.mapper, "auto") != 0)
        return place_as_graph(members, grid, order);

    return place_as_grid(members, grid, order);
}

int ht_cart_place(const struct ht_comm *comm, const struct ht_grid *grid, struct ht_order *order)
{
    const int cells = ht_grid_cell_count(grid);
    struct ht_comm members;
    MPI_Comm ranks;

    if (cells == comm->size)
        return place(comm, grid, order);

    int status = ht_agree_on_made(
        comm, MPI_Comm_split(comm->mpi, comm->rank < cells ? 0 : MPI_UNDEFINED, 0, &ranks), &ranks);
    if (ranks != MPI_COMM_NULL) {
        ht_comm_open_part(comm, ranks, &members);
        status = place(&members, grid, order);
        ht_comm_close(&members);
    }
    return ht_agree(comm, status);
}
