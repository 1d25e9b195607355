#include "run/record/parts.h"

#include "base/status.h"
#include "traffic/recording.h"

#include <stdlib.h>

/* Rank 0 asks for each part in pieces. A part ends with a piece that is not full. */
#define PIECE 8192

static void send_part(MPI_Comm comm, const struct ht_memory_file *part)
{
    for (size_t at = 0; at <= part->size; at += PIECE) {
        PMPI_Recv(NULL, 0, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        PMPI_Send(part->text + at, part->size - at < PIECE ? (int)(part->size - at) : PIECE,
                  MPI_BYTE, 0, 0, comm);
    }
}

static bool fetch_part(MPI_Comm comm, int sender, FILE *file)
{
    char piece[PIECE];

    for (int size = PIECE; size == PIECE;) {
        MPI_Status status;

        if (PMPI_Sendrecv(NULL, 0, MPI_BYTE, sender, 0, piece, PIECE, MPI_BYTE, sender, 0, comm,
                          &status) != MPI_SUCCESS)
            return false;
        PMPI_Get_count(&status, MPI_BYTE, &size);
        if (file)
            fwrite(piece, 1, (size_t)size, file);
    }
    return true;
}

static int lost_count(void)
{
    return ht_fail(HIERTOPO_ERR_MPI, "a rank lost count, for lack of memory or a fault of MPI");
}

/* Fetches every part even where there is no file, since their ranks wait to be asked. */
static int write_parts(MPI_Comm comm, const char *path, const struct ht_memory_file *own,
                       struct ht_output *output)
{
    int status = ht_output_open(path, output);
    bool have_come = true;
    int size;

    PMPI_Comm_size(comm, &size);
    if (output->file)
        fwrite(own->text, 1, own->size, output->file);
    for (int sender = 1; sender < size; sender++)
        have_come &= fetch_part(comm, sender, output->file);
    HT_TRY(status);
    ht_recording_write_end(output->file);
    return have_come ? ht_outputs_commit(output, 1) : lost_count();
}

int ht_parts_write(MPI_Comm comm, const char *path, struct ht_memory_file *part, bool is_complete,
                   int status)
{
    struct ht_output output = {0};
    int may_write =
        part->file && ht_memory_file_close(part, status) == HIERTOPO_SUCCESS && is_complete;
    int rank;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Allreduce(MPI_IN_PLACE, &may_write, 1, MPI_INT, MPI_LAND, comm);
    if (rank == 0 && status == HIERTOPO_SUCCESS)
        status = may_write ? write_parts(comm, path, part, &output) : lost_count();
    else if (may_write)
        send_part(comm, part);
    ht_outputs_close(&output, 1);
    free(part->text);
    return status;
}
