/* Version 1 of the recording: a Matrix Market matrix with a row for each sender. */
#ifndef HT_PMPI_MATRIX_H
#define HT_PMPI_MATRIX_H

#include "shim.h"
#include "table.h"

/* Collective. Each rank gives its row, sorted, and rank 0 the path. Unless every row is complete
 * and all is written, rank 0 warns and an existing file stays as it was. */
void ht_matrix_write(MPI_Comm comm, const char *path, const struct ht_table *row, bool is_complete);

#endif
