/* The leaders send their live hosts to rank 0. */
#include "base/alloc.h"
#include "base/words.h"
#include "comm/gather.h"
#include "comm/survey/steps.h"
#include "machine/wire.h"
#include "network/sources/node_name.h"

/* A rank's path; and if it leads a host, Slurm's name for that and the host. Most ranks give
 * nothing. */
static int pack_own_part(const hiertopo_machine *host, struct ht_bytes *bytes)
{
    const char *path = ht_getenv_text(HT_PATH_VARIABLE);

    if (host || *path)
        HT_TRY(ht_bytes_add(bytes, path, strlen(path) + 1));
    if (!host)
        return HIERTOPO_SUCCESS;

    struct ht_host_facts facts = {.name = ht_host_name(host, 0),
                                  .slurm_address = ht_getenv_text("SLURM_TOPOLOGY_ADDR"),
                                  .slurm_pattern = ht_getenv_text("SLURM_TOPOLOGY_ADDR_PATTERN")};
    HT_AUTO_FREE char *node_name = NULL;
    HT_TRY(ht_node_name_read(&node_name));
    HT_TRY(ht_bytes_add(bytes, node_name, strlen(node_name) + 1));
    HT_TRY(ht_machine_list_nics(host, 0, &facts));
    return ht_host_pack(host, 0, &facts, bytes);
}

/* NULL if the rank gave nothing. */
static const char *bytes_of(const struct ht_gathered *all, int rank)
{
    return all->starts[rank + 1] > all->starts[rank] ? (char *)all->items + all->starts[rank]
                                                     : NULL;
}

/* The hosts take Slurm's names if each has one of its own. */
static int connect_and_name(struct ht_live_facts *facts, hiertopo_machine *job)
{
    struct ht_names names = {0};

    int status = ht_node_names_check(job->hosts.count, facts->hosts, facts->node_names, &names);
    if (names.count == job->hosts.count) {
        ht_names_free(&job->hosts);
        job->hosts = names;
    } else {
        ht_names_free(&names);
    }
    return status == HIERTOPO_SUCCESS ? ht_machine_connect(job, facts) : status;
}

static int unpack_hosts(const struct ht_comm *comm, const struct ht_gathered *all,
                        hiertopo_machine **job)
{
    HT_AUTO_FREE struct ht_host_facts *hosts = NULL;
    HT_AUTO_FREE const char **node_names = NULL;
    HT_AUTO_FREE const char **paths = NULL;
    size_t capacity = 0;

    HT_TRY(ht_machine_create(&comm->options, job));
    HT_TRY(ht_machine_resize(*job, comm->size));
    (*job)->is_live = true;
    HT_TRY(HT_ALLOC(paths, comm->size));
    HT_TRY(HT_ALLOC(node_names, comm->size));
    for (int rank = 0, host = 0; rank < comm->size; rank++) {
        const char *path = paths[rank] = bytes_of(all, rank) ? bytes_of(all, rank) : "";
        int path_size = (int)strlen(path) + 1;

        if (all->starts[rank + 1] - all->starts[rank] <= path_size)
            continue;
        HT_TRY(HT_RESERVE(hosts, capacity, host + 1));

        const char *node_name = node_names[host] = path + path_size;
        HT_TRY(ht_host_unpack(node_name + strlen(node_name) + 1, *job, &hosts[host++]));
    }
    HT_TRY(ht_machine_index(*job));
    return connect_and_name(&(struct ht_live_facts){hosts, node_names, paths}, *job);
}

int ht_survey_merge_hosts(struct ht_survey *survey, int status)
{
    const struct ht_comm *comm = survey->comm;
    HT_AUTO(ht_bytes_free) struct ht_bytes mine = {0};
    HT_AUTO(ht_gathered_free) struct ht_gathered all = {0};

    if (status == HIERTOPO_SUCCESS)
        status = pack_own_part(survey->host.machine, &mine);
    HT_TRY(ht_gather_after(comm, status, comm->mpi, mine.data, mine.size, 1, &all));
    if (comm->rank == 0)
        status = unpack_hosts(comm, &all, &survey->job.machine);
    return ht_agree_with_root(comm, comm->mpi, status);
}

/* Of hosts that are alike, the first sends the node. Gives each rank its node's number. */
static int choose_senders(uint64_t hashes[], hiertopo_machine *job, int **senders, int *count)
{
    HT_TRY(HT_ALLOC(*senders, job->hosts.count));
    for (int host = 0; host < job->hosts.count; host++) {
        int node = 0;
        int rank_count;
        const int *ranks = ht_host_ranks(job, host, &rank_count);

        while (node < *count && hashes[node] != hashes[host])
            node++;
        if (node == *count) {
            hashes[node] = hashes[host];
            (*senders)[(*count)++] = ranks[0];
        }
        for (int i = 0; i < rank_count; i++)
            job->places[ranks[i]].node = node;
    }
    return HIERTOPO_SUCCESS;
}

/* Collective; agreed. */
static int find_senders(const struct ht_survey *survey, int **senders, int *count)
{
    const struct ht_comm *comm = survey->comm;
    const hiertopo_machine *host = survey->host.machine;
    const uint64_t hash = host ? ht_node_hash(&host->nodes->node) : 0;
    HT_AUTO(ht_gathered_free) struct ht_gathered all = {0};

    int status = ht_gather(comm, comm->mpi, &hash, host != NULL, sizeof hash, &all);
    if (status == HIERTOPO_SUCCESS && comm->rank == 0)
        status = choose_senders(all.items, survey->job.machine, senders, count);
    HT_TRY(ht_agree_with_root(comm, comm->mpi, status));
    return ht_broadcast(comm, comm->mpi, sizeof **senders, (void **)senders, count);
}

int ht_survey_export_nodes(hiertopo_machine *machine)
{
    return ht_machine_export_nodes(machine) == HIERTOPO_ERR_NOMEM ? HIERTOPO_ERR_NOMEM
                                                                  : HIERTOPO_SUCCESS;
}

static int pack_own_node(hiertopo_machine *host, bool with_xml, struct ht_bytes *bytes)
{
    if (with_xml)
        HT_TRY(ht_survey_export_nodes(host));
    return ht_node_pack(host->nodes, bytes);
}

int ht_survey_gather_nodes(struct ht_survey *survey, bool with_xml)
{
    const struct ht_comm *comm = survey->comm;
    HT_AUTO(ht_bytes_free) struct ht_bytes mine = {0};
    HT_AUTO(ht_gathered_free) struct ht_gathered all = {0};
    HT_AUTO_FREE int *senders = NULL;
    int count = 0;

    int status = find_senders(survey, &senders, &count);
    for (int i = 0; status == HIERTOPO_SUCCESS && i < count; i++)
        if (senders[i] == comm->rank)
            status = pack_own_node(survey->host.machine, with_xml, &mine);
    status = ht_gather_after(comm, status, comm->mpi, mine.data, mine.size, 1, &all);
    for (int i = 0; status == HIERTOPO_SUCCESS && comm->rank == 0 && i < count; i++)
        status = ht_node_unpack(bytes_of(&all, senders[i]), survey->job.machine);
    return ht_agree_with_root(comm, comm->mpi, status);
}
