/* Locating a job of one process a host, and writing its fabric down. */
#ifndef TEST_FABRIC_SUPPORT_H
#define TEST_FABRIC_SUPPORT_H

#include "support/support.h"

#include "machine/network/fabric.h"

/* World rank i runs on station i. An empty path means the stations' addresses. */
int locate_stations(const char *path, int count, const struct ht_station stations[],
                    struct ht_fabric *fabric);

/* Likewise on the hosts of a hostlist. */
int locate(const char *path, const char *hosts, struct ht_fabric *fabric);

/* Frees the fabric after comparing it. `switches` has a word for each level from the leaves up, and
 * in it a letter for each process's group: "AABB AAAA". `coordinates` has a word for each process,
 * and in it a digit for each dimension; NULL means that there are none. */
void check_fabric(const char *what, struct ht_fabric *fabric, const char *switches,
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
int count_groups(const struct ht_fabric *fabric, int size, int level);

#endif
