/* The machine that a command works on: described by flags and files, or the running MPI job. */
#ifndef HT_TOOLS_MACHINE_H
#define HT_TOOLS_MACHINE_H

#include "cli/command.h"
#include "machine/placement.h"

/* Rows for a command's flags. */
// clang-format off
#define HT_MACHINE_FLAGS                                                                           \
    {"hosts", "HOSTS", "names such as n[01-16] or a:4,b:2, or how many hosts", 0},            \
    {"ranks_per_host", "N", "default: an even share of the ranks, or one a core", 0},              \
    {"cores_per_rank", "N", "how many cores each rank is bound to; default: 1", 0},                \
    {"distribution", "block|round-robin", "how ranks are dealt to hosts; default: block", 0},      \
    {.name = "node"},                                                                              \
    {.name = "placement"},                                                                         \
    {.name = "network"}

/* For commands that do not learn the number of ranks in another way. */
#define HT_RANKS_FLAG {"ranks", "N", "how many ranks; default: as many as the hosts take", 0}
// clang-format on

enum ht_machine_wants {
    HT_MACHINE_DEVICES = 1,
    HT_MACHINE_XML = 2
};

/* A live job too ends up as a placement, so that commands need only one path. */
struct ht_machine {
    bool silent; /* this is not rank 0 of its MPI job: all else is zero, and it prints nothing */
    bool live;
    bool unnamed; /* the hosts were only counted, and their names are made up */
    struct ht_placement placement;
    struct ht_job job;
    char **xml; /* of each of the placement's nodes, where asked for */
};

/* Whether the flags or the variables describe a machine, if only by its node. */
bool ht_machine_is_described(const struct ht_arguments *arguments);

/* Never starts MPI. `ranks` is how many there must be, or 0 to let the flags decide. All three
 * leave the machine safe to free on failure too. */
int ht_machine_describe(const struct ht_arguments *arguments, int ranks, int wants,
                        struct ht_machine *machine);

/* Starts MPI, brings all that is known of the job to rank 0, and ends MPI. */
int ht_machine_discover(const struct ht_arguments *arguments, int wants,
                        struct ht_machine *machine);

/* Whichever of the two fits. */
int ht_machine_open(const struct ht_arguments *arguments, int wants, struct ht_machine *machine);

void ht_machine_free(struct ht_machine *machine);

/* The ranks of a host, ascending. */
static inline const int *ht_host_ranks(const struct ht_placement *placement, int host, int *count)
{
    *count = placement->host_start[host + 1] - placement->host_start[host];
    return placement->by_host + placement->host_start[host];
}

static inline const char *ht_host_name(const struct ht_placement *placement, int host)
{
    return placement->ranks[placement->by_host[placement->host_start[host]]].host_name;
}

static inline const struct ht_node *ht_rank_node(const struct ht_placement *placement, int rank)
{
    return &placement->nodes[placement->ranks[rank].node].node;
}

#endif
