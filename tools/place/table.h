/* The table that `run --place --dry-run` prints. */
#ifndef HT_TOOLS_PLACE_TABLE_H
#define HT_TOOLS_PLACE_TABLE_H

#include "launch/place/variables.h"

/* Plain data, so that each rank can send its own. What does not fit is cut off. */
struct ht_table_row {
    char cells[6][256]; /* the rank, cores, processors, NUMA nodes, GPU and NIC */
    char variables[2048];
};

int ht_table_fill(const struct ht_rank_setting *setting, const struct ht_variables *variables,
                  struct ht_table_row *row);

/* In one write, since other hosts print theirs too. */
int ht_table_print(const struct ht_table_row rows[], int count, int local_size, FILE *file);

#endif
