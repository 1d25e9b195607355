/* The files by which launchers place ranks: what each can express, and how to launch with it. */
#ifndef HT_LAUNCH_FILES_FILES_H
#define HT_LAUNCH_FILES_FILES_H

#include "machine/machine.h"

#define HT_FORMAT_NAMES "mapping|rankfile|hydra|slurm|cray|hosts"
enum ht_format {
    HT_FORMAT_MAPPING,
    HT_FORMAT_RANKFILE,
    HT_FORMAT_HYDRA,
    HT_FORMAT_SLURM,
    HT_FORMAT_CRAY,
    HT_FORMAT_HOSTS /* for a mapping in the mode `hosts` */
};

struct ht_launch_file {
    enum ht_format format;
    const char *path;          /* NULL for standard output */
    hiertopo_machine *machine; /* a plain mapping needs none */
    int size, *mapping;        /* rank r goes where the machine's rank mapping[r] stands */
    bool is_placed;            /* by --place */
    int cores_per_rank;        /* 0 if not given */
};

/* Fails if the format cannot express the machine, and takes from that what it cannot choose. */
int ht_launch_limit_machine(enum ht_format format, hiertopo_machine *machine);

/* Changes the mapping to the one that the launcher will really bring about, at the same cost. */
int ht_launch_fit(const struct ht_launch_file *launch);

int ht_launch_write(const struct ht_launch_file *launch, FILE *file);

/* The command line, with no newline; nothing for a plain mapping. */
void ht_launch_print_command(const struct ht_launch_file *launch, FILE *file);

/* What the user should know before launching; NULL if nothing. */
const char *ht_launch_caveat(const struct ht_launch_file *launch);

/* Hydra takes a host that is listed again for another node, but not one that it returns to by
 * wrapping round. This tells whether the mapping lets its file list each host once. */
bool ht_hydra_can_wrap(const struct ht_launch_file *launch);

#endif
