/* Rank 0 asks for the rows one by one, in pieces, so that no rank needs memory for more. */
#include "matrix.h"

#include "draft.h"

#include <inttypes.h>
#include <string.h>

#define PIECE 512

/* A row ends with a piece that is not full. */
struct piece {
    int count;
    int64_t cells[PIECE][2]; /* receiver, bytes */
};

static void cut_piece(const struct ht_table *row, size_t first, struct piece *piece)
{
    for (piece->count = 0; piece->count < PIECE && first < row->count; piece->count++, first++) {
        piece->cells[piece->count][0] = (int64_t)row->entries[first].key;
        piece->cells[piece->count][1] = row->entries[first].number;
    }
}

static void send_row(MPI_Comm comm, const struct ht_table *row)
{
    struct piece piece = {.count = PIECE};

    for (size_t first = 0; piece.count == PIECE; first += PIECE) {
        cut_piece(row, first, &piece);
        PMPI_Recv(NULL, 0, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        PMPI_Send(piece.cells, 2 * piece.count, MPI_INT64_T, 0, 0, comm);
    }
}

static bool fetch_piece(MPI_Comm comm, int sender, struct piece *piece)
{
    MPI_Status status;
    int numbers = 0;
    bool has_come = PMPI_Sendrecv(NULL, 0, MPI_BYTE, sender, 0, piece->cells, 2 * PIECE,
                                  MPI_INT64_T, sender, 0, comm, &status) == MPI_SUCCESS;

    if (has_come)
        PMPI_Get_count(&status, MPI_INT64_T, &numbers);
    piece->count = numbers / 2;
    return has_come;
}

/* Fetches every row even where there is no file, since their ranks wait to be asked. */
static bool write_rows(MPI_Comm comm, const struct ht_table *own, int64_t entries, FILE *file)
{
    bool have_come = true;
    int size;

    PMPI_Comm_size(comm, &size);
    if (file)
        fprintf(file,
                "%%%%MatrixMarket matrix coordinate integer general\n"
                "%% hiertopo recording, version 1\n%d %d %" PRId64 "\n",
                size, size, entries);
    for (int sender = 0; sender < size; sender++) {
        struct piece piece;
        size_t first = 0;

        do {
            if (sender == 0)
                cut_piece(own, first, &piece);
            else
                have_come &= fetch_piece(comm, sender, &piece);
            for (int i = 0; file && i < piece.count; i++)
                fprintf(file, "%d %" PRId64 " %" PRId64 "\n", sender + 1, piece.cells[i][0] + 1,
                        piece.cells[i][1]);
            first += PIECE;
        } while (piece.count == PIECE);
    }
    return have_come;
}

void ht_matrix_write(MPI_Comm comm, const char *path, const struct ht_table *row, bool is_complete)
{
    int64_t mine[2] = {(int64_t)row->count, !is_complete};
    int64_t sums[2] = {0, 0};
    struct ht_draft draft;
    int rank;

    PMPI_Comm_rank(comm, &rank);
    is_complete = PMPI_Reduce(mine, sums, 2, MPI_INT64_T, MPI_SUM, 0, comm) == MPI_SUCCESS;
    if (rank != 0) {
        send_row(comm, row);
        return;
    }

    int error = ht_draft_open(path, &draft);
    is_complete &= write_rows(comm, row, sums[0], draft.file) && sums[1] == 0;
    if (!error)
        error = ht_draft_close(&draft, is_complete);
    if (error || !is_complete)
        ht_warn("the recording is not written to %s: %s", path,
                error ? strerror(error)
                      : "a rank lost count, for lack of memory or a fault of MPI");
}
