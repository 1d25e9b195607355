/* The hosts that a file names, and finding a job's host among them. n1 and n1.hpc.example match,
 * whichever of them is in the file. */
#ifndef HT_NETWORK_SOURCES_HOST_TABLE_H
#define HT_NETWORK_SOURCES_HOST_TABLE_H

#include "network/sources/sources.h"

/* Starts as all zero. Hosts are added to `names`, with the tag 0, before the first is looked up. */
struct ht_host_table {
    struct ht_names names;
    struct ht_names short_names; /* the first labels of qualified names */
    int (*owners)[2]; /* by short name: its first host; its last if it has several, or -1 */
};

/* Finds host `index` of the job by its own name or by Slurm's, trying that first in one of Slurm's
 * files. Fails with HT_HOST_UNLISTED; or if the name fits several, of which *host is the last. */
int ht_host_table_find(struct ht_host_table *table, const struct ht_network_query *query, int index,
                       bool is_slurms, int *host);
void ht_host_table_free(struct ht_host_table *table);

#endif
