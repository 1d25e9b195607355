/* What a survey holds, and the steps that fill it. All are collective. A status that is "agreed" is
 * the same on all ranks. One that is "local" may differ, but no rank has skipped a collective that
 * another waits in. */
#ifndef HT_COMM_SURVEY_STEPS_H
#define HT_COMM_SURVEY_STEPS_H

#include "comm/comm.h"
#include "machine/devices/visible.h"
#include "machine/machine.h"

/* A machine on rank 0 of `ranks`, and NULL on the others. Its rank i is rank i of `ranks`. */
struct ht_survey_part {
    MPI_Comm ranks;
    hiertopo_machine *machine;
};

/* A host's leader is its lowest rank. Live hosts are surveyed by their leaders, with no memory for
 * the job unless it is asked for; a placement file is read by rank 0. */
struct ht_survey {
    const struct ht_comm *comm;
    struct ht_survey_part host;
    struct ht_survey_part job;
    int pinned;       /* how many ranks of the job `bind` has pinned */
    int pins_refused; /* and for how many the OS refused */

    /* With devices: the GPUs of this rank's node, and those of them that it may use. */
    struct ht_node gpus;
    struct ht_visible *visible;
};

/* Whichever of the two has the nodes, whatever the flags. */
static inline const struct ht_survey_part *ht_survey_source(const struct ht_survey *survey)
{
    return *survey->comm->options.placement ? &survey->job : &survey->host;
}

/* Local status. Each leader gets its live host. With XML, its node has the devices in any case. */
int ht_survey_live_hosts(struct ht_survey *survey, bool with_devices, bool with_xml);

/* Agreed. Rank 0 gets the job from the leaders. `status` is this rank's so far. */
int ht_survey_merge_hosts(struct ht_survey *survey, int status);

/* Agreed. That job gets its nodes. */
int ht_survey_gather_nodes(struct ht_survey *survey, bool with_xml);

/* Agreed. Rank 0 gets the job from the placement file. */
int ht_survey_read_placement(struct ht_survey *survey, bool with_devices);

/* Agreed. Each leader gets its host from that job. */
int ht_survey_deal_hosts(struct ht_survey *survey);

/* Local status, which is a failure on the root too. The root has its places. Marks the GPUs and
 * NICs that ranks may not use. */
int ht_survey_hide_devices(struct ht_survey *survey);

/* Yields MPI's code, to be agreed on. *physical gets the ranks on the physical host of `host`, or
 * null if there are no others. */
int ht_split_physical_host(MPI_Comm all, MPI_Comm host, MPI_Comm *physical);

/* Local status. Shares devices out again where MPI has cut a physical host into several.
 * `has_places` says on all of a host's ranks whether its leader has them. */
int ht_survey_share_physical_host(const struct ht_survey *survey, bool has_places, int status);

/* Local. Hardware that cannot be discovered is no error, until the machine is to be saved. */
int ht_survey_export_nodes(hiertopo_machine *machine);

#endif
