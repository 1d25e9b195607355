/* Locating a job of one process a host, and writing its network down. */
#ifndef TEST_NETWORK_SUPPORT_H
#define TEST_NETWORK_SUPPORT_H

#include "support/support.h"

#include "network/locate.h"

/* World rank i runs on host i. An empty path means the hosts' addresses. */
int locate_hosts(const char *path, int count, const struct ht_host_facts facts[],
                 struct ht_network *network);

/* Likewise on the hosts of a hostlist. */
int locate(const char *path, const char *hosts, struct ht_network *network);

/* Frees the network after comparing it. `switches` has a word for each level from the leaves up,
 * and in it a letter for each process's group: "AABB AAAA". `coordinates` has a word for each
 * process, and in it a digit for each dimension; NULL means that there are none. */
void check_network(const char *what, struct ht_network *network, const char *switches,
                   const char *coordinates);

struct readable {
    const char *text, *hosts, *switches, *coordinates;
};

/* The message is what follows the file's name. */
struct refusable {
    const char *text, *hosts;
    int status;
    const char *message;
};

void check_readable(const struct readable cases[], size_t count);
void check_refusable(const struct refusable cases[], size_t count);

/* How many groups the processes form at a level of switches. */
int count_groups(const struct ht_network *network, int size, int level);

#endif
