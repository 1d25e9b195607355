#include "run/record/parts.h"

#include "base/status.h"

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
                       void end(FILE *), struct ht_output *output)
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
    if (end)
        end(output->file);
    return have_come ? ht_outputs_commit(output, 1) : lost_count();
}

bool ht_parts_write(MPI_Comm comm, const char *path, struct ht_memory_file *part, bool is_complete,
                    void end(FILE *))
{
    struct ht_output output = {0};
    int is_whole = part->file && ht_memory_file_close(part, HIERTOPO_SUCCESS) == HIERTOPO_SUCCESS &&
                   is_complete;
    int are_whole = 0;
    int status = HIERTOPO_SUCCESS;
    int rank;

    PMPI_Comm_rank(comm, &rank);
    PMPI_Allreduce(&is_whole, &are_whole, 1, MPI_INT, MPI_LAND, comm);
    if (rank == 0)
        status = are_whole ? write_parts(comm, path, part, end, &output) : lost_count();
    else if (are_whole)
        send_part(comm, part);
    if (status != HIERTOPO_SUCCESS)
        ht_warn("the recording is not written to %s: %s", path, hiertopo_last_error());
    ht_outputs_close(&output, 1);
    free(part->text);
    return status == HIERTOPO_SUCCESS;
}

bool ht_can_record(const char *path)
{
    if (ht_output_try(path) == HIERTOPO_SUCCESS)
        return true;
    ht_warn("nothing is recorded: %s", hiertopo_last_error());
    return false;
}
