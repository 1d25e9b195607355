/* Slurm's hostlists, such as "login1,r[1-2]n[08-11,14]". Order and duplicates are kept.
 *
 * A malformed list is HIERTOPO_ERR_ARG and one past a limit HIERTOPO_ERR_LIMIT; the message quotes
 * the name at fault. Both are found before anything is expanded. */
#ifndef HT_NETWORK_HOSTLIST_H
#define HT_NETWORK_HOSTLIST_H

#include <stddef.h>

#define HT_MAX_HOSTLIST_NAME 255
#define HT_MAX_HOSTLIST_RANGE 65536
#define HT_MAX_HOSTLIST_NAMES ((size_t)1 << 22)
#define HT_MAX_HOSTLIST_BYTES ((size_t)1 << 27)

struct ht_hostlist {
    int count;
    char **names; /* each string lies in `text` */
    char *text;
};

/* The list is safe to free on failure too. */
int ht_hostlist_expand(const char *text, struct ht_hostlist *list);
void ht_hostlist_free(struct ht_hostlist *list);

struct ht_hostlist_size {
    size_t names;
    size_t bytes; /* enough for all the names, each with its terminator */
};

/* Adds what the list would expand to. The limits hold for the sum. */
int ht_hostlist_measure(const char *text, struct ht_hostlist_size *sum);

#endif
