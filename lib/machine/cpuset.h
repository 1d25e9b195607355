/* Sets of OS processor numbers, as plain data. */
#ifndef HT_MACHINE_CPUSET_H
#define HT_MACHINE_CPUSET_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The most that Linux can be built for. */
#define HT_MAX_CPUS 8192

struct ht_cpuset {
    uint64_t words[HT_MAX_CPUS / 64];
};

static inline void ht_cpuset_add(struct ht_cpuset *set, int cpu)
{
    set->words[cpu / 64] |= (uint64_t)1 << (cpu % 64);
}

static inline bool ht_cpuset_has(const struct ht_cpuset *set, int cpu)
{
    return (set->words[cpu / 64] >> (cpu % 64)) & 1;
}

/* The lowest member above `cpu`, which is -1 at first; -1 at the end. */
int ht_cpuset_next(const struct ht_cpuset *set, int cpu);

int ht_cpuset_count(const struct ht_cpuset *set);
bool ht_cpuset_within(const struct ht_cpuset *inner, const struct ht_cpuset *outer);
bool ht_cpuset_overlaps(const struct ht_cpuset *a, const struct ht_cpuset *b);

/* A list as `taskset -c` takes it, such as 0,4-7,8-15:2. "-" is the empty set. */
int ht_cpuset_parse(const char *list, struct ht_cpuset *set);

/* Such as 0-3,8, with `joint` for the comma. Returns the number of characters. */
int ht_cpuset_print_ranges(const struct ht_cpuset *set, const char *joint, FILE *file);
void ht_cpuset_print(const struct ht_cpuset *set, FILE *file); /* "-" if it is empty */

#endif
