/* The parts flow up a binomial tree, so that rank 0 need not connect to every rank. What leaves a
 * rank is its own part and then its children's, in pieces; the last is not full. */
#include "run/record/parts.h"

#include "base/status.h"
#include "traffic/recording.h"

#include <string.h>

#define PIECE (32 << 10)

enum tag {
    WHOLE,
    BROKEN
};

struct stream {
    MPI_Comm comm;
    int rank;
    FILE *file; /* on rank 0, unless nothing is written */
    enum tag state;
    size_t filled;
    char piece[PIECE];
};

/* A full piece waits for its receiver, so that none pile up there. */
static void flush(struct stream *out)
{
    if (out->rank > 0)
        (out->filled == PIECE ? PMPI_Ssend : PMPI_Send)(out->piece, (int)out->filled, MPI_BYTE,
                                                        out->rank & (out->rank - 1),
                                                        (int)out->state, out->comm);
    else if (out->file)
        fwrite(out->piece, 1, out->filled, out->file);
    out->filled = 0;
}

static void append(struct stream *out, const char *bytes, size_t size)
{
    for (size_t taken; size > 0; bytes += taken, size -= taken) {
        taken = size < PIECE - out->filled ? size : PIECE - out->filled;
        memcpy(out->piece + out->filled, bytes, taken);
        out->filled += taken;
        if (out->filled == PIECE)
            flush(out);
    }
}

static void relay(struct stream *out, int child)
{
    char piece[PIECE];

    for (int size = PIECE; size == PIECE;) {
        MPI_Status status;

        if (PMPI_Recv(piece, PIECE, MPI_BYTE, child, MPI_ANY_TAG, out->comm, &status) !=
            MPI_SUCCESS) {
            out->state = BROKEN;
            return;
        }
        if (status.MPI_TAG == BROKEN)
            out->state = BROKEN;
        PMPI_Get_count(&status, MPI_BYTE, &size);
        append(out, piece, (size_t)size);
    }
}

static void pass_on(struct stream *out, const char *part, size_t size)
{
    int ranks;

    PMPI_Comm_size(out->comm, &ranks);
    append(out, part, size);
    for (int64_t step = 1; !(out->rank & step) && out->rank + step < ranks; step *= 2)
        relay(out, (int)(out->rank + step));
    flush(out);
}

int ht_parts_lost(void)
{
    return ht_fail(HIERTOPO_ERR_MPI, "a rank lost count, for lack of memory or a fault of MPI");
}

/* Takes every part even where there is no file, since their ranks wait for that. */
int ht_parts_write(MPI_Comm comm, const char *path, const char *part, size_t size, int status)
{
    struct stream out = {.comm = comm};
    struct ht_output output = {0};

    PMPI_Comm_rank(comm, &out.rank);
    if (out.rank == 0 && status == HIERTOPO_SUCCESS)
        status = ht_output_open(path, &output);
    out.file = output.file;
    pass_on(&out, part, size);
    if (out.file) {
        ht_recording_write_end(out.file);
        status = out.state == WHOLE ? ht_outputs_commit(&output, 1) : ht_parts_lost();
    }
    ht_outputs_close(&output, 1);
    return status;
}
