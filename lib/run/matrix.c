#include "matrix.h"

#include "parts.h"

#include <inttypes.h>

void ht_matrix_write(MPI_Comm comm, const char *path, const struct ht_table *row, bool is_complete)
{
    struct ht_memory_file part;
    int64_t mine = 0;
    int64_t entries = 0;
    int rank;
    int size;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    for (size_t i = 0; i < row->count; i++)
        mine += row->entries[i].number > 0;
    is_complete &= PMPI_Reduce(&mine, &entries, 1, MPI_INT64_T, MPI_SUM, 0, comm) == MPI_SUCCESS;

    ht_memory_file_open(&part);
    if (part.file && rank == 0)
        fprintf(part.file,
                "%%%%MatrixMarket matrix coordinate integer general\n"
                "%% hiertopo recording, version 1\n%d %d %" PRId64 "\n",
                size, size, entries);
    for (size_t i = 0; part.file && i < row->count; i++)
        if (row->entries[i].number > 0)
            fprintf(part.file, "%d %" PRIu64 " %" PRId64 "\n", rank + 1, row->entries[i].key + 1,
                    row->entries[i].number);
    ht_parts_write(comm, path, &part, is_complete, NULL);
}
