/* The hosts that a file names, and finding a job's host among them. n1 and n1.hpc.example match,
 * whichever of them is in the file. */
#ifndef HT_NETWORK_HOST_TABLE_H
#define HT_NETWORK_HOST_TABLE_H

#include "network/names.h"

/* Starts as all zero. Hosts are added to `names`, with the tag 0, before the first is looked up. */
struct ht_host_table {
    struct ht_names names;
    struct ht_names short_names;  /* the first labels of qualified names */
    struct ht_host_match *owners; /* by short name */
};

struct ht_host_match {
    int host;  /* the number of its name, or -1 */
    int other; /* another that matches as well, or -1 */
};

int ht_host_table_find(struct ht_host_table *table, const char *name, struct ht_host_match *match);
void ht_host_table_free(struct ht_host_table *table);

#endif
