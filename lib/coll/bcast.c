/* Barrier and broadcast. */
#include "base/alloc.h"
#include "coll/route.h"

#include <hiertopo/coll.h>
#include <string.h>

/* From here on a message is cut, and its shares take all lanes at once; and a share is cut again.
 */
#define CUT_FROM (32 << 10)
#define CUT_AGAIN_FROM (4 << 10)
#define WINDOW HT_HALF
#define SEGMENT (8 << 10)

/* In even groups every process goes through all stages, and nobody needs releasing. */
static int meet(const hiertopo_hier *hier, const struct ht_stage *stage)
{
    int status = ht_mpi_status(MPI_Barrier(stage->comm));
    if (stage == hier->top)
        return status;
    if (status == HIERTOPO_SUCCESS && (hier->even || stage->rank == 0))
        status = meet(hier, stage + 1);
    if (status == HIERTOPO_SUCCESS && !hier->even)
        status = ht_mpi_status(MPI_Barrier(stage->comm));
    return status;
}

int hiertopo_barrier(hiertopo_hier *hier)
{
    int status = ht_check_hier(hier);
    if (status != HIERTOPO_SUCCESS)
        return status;
    if (!ht_takes_hierarchy(hier, HT_BARRIER, 0))
        return ht_mpi_status(MPI_Barrier(hier->all));
    return meet(hier, hier->stages);
}

/* Which part holds the root within its own group, and whether that group is the caller's. */
static int locate(const hiertopo_hier *hier, const struct ht_stage *stage, int root, bool *home)
{
    int vrank = ht_layout_vrank(hier->layout, root);

    *home = ht_layout_group(hier->layout, stage->level, vrank) ==
            ht_layout_group(hier->layout, stage->level, hier->vrank);
    return ht_layout_part_index(hier->layout, stage->level, vrank);
}

int ht_bcast_in(const struct ht_stage *stage, struct ht_data data, int from)
{
    return ht_mpi_status(MPI_Bcast(data.at, data.count, data.type.mpi, from, stage->comm));
}

/* The data takes the root's lane. If that is incomplete, the root's group gets the data first, and
 * its leader passes it on. */
int ht_spread(const hiertopo_hier *hier, const struct ht_stage *stage, struct ht_data data,
              int root)
{
    bool home;
    int from = locate(hier, stage, root, &home);
    int lane = from < stage->lanes ? from : 0;
    bool home_first = home && lane != from;

    int status = home_first ? ht_bcast_in(stage, data, from) : HIERTOPO_SUCCESS;
    if (status == HIERTOPO_SUCCESS && stage != hier->top && stage->rank == lane)
        status = ht_spread(hier, stage + 1, data, root);
    if (status == HIERTOPO_SUCCESS && !home_first)
        status = ht_bcast_in(stage, data, lane);
    return status;
}

/* Segments follow each other from group to group, so that each link carries the bytes once. */
static int pipeline(const hiertopo_hier *hier, char *bytes, int count, int from)
{
    int parts = hier->top->parts.count;
    int next = (hier->top->rank + 1) % parts;
    int previous = ht_position_from(1 % parts, parts, hier->top->rank);
    int sender = hier->top->rank == from ? MPI_PROC_NULL : ht_top_peer(hier, previous);
    int receiver = next == from ? MPI_PROC_NULL : ht_top_peer(hier, next);
    int status = HIERTOPO_SUCCESS;

    for (int at = 0; status == HIERTOPO_SUCCESS && at < count; at += SEGMENT) {
        struct ht_data segment = ht_packed(bytes + at, ht_lesser(SEGMENT, count - at));

        status = ht_hand_over(hier, sender, segment, hier->rank, segment);
        if (status == HIERTOPO_SUCCESS)
            status = ht_hand_over(hier, hier->rank, segment, receiver, segment);
    }
    return status;
}

/* The root's group deals the bytes to the lanes, and each group puts them together again. */
static int spread_in_lanes(const hiertopo_hier *hier, const struct ht_stage *stage, char *bytes,
                           int count, int root)
{
    bool home;
    int from = locate(hier, stage, root, &home);
    int status = HIERTOPO_SUCCESS;

    if (count < CUT_AGAIN_FROM)
        return ht_spread(hier, stage, ht_packed(bytes, count), root);
    if (stage == hier->top && count / SEGMENT >= stage->parts.count / 2)
        return pipeline(hier, bytes, count, from);

    ht_deal_to_lanes(hier, stage, count);
    char *share = bytes + hier->displacements[stage->rank];
    int share_count = hier->counts[stage->rank];
    if (home)
        status = ht_mpi_status(MPI_Scatterv(bytes, hier->counts, hier->displacements, MPI_PACKED,
                                            stage->rank == from ? MPI_IN_PLACE : share, share_count,
                                            MPI_PACKED, from, stage->comm));
    if (status == HIERTOPO_SUCCESS && stage != hier->top && stage->rank < stage->lanes)
        status = spread_in_lanes(hier, stage + 1, share, share_count, root);
    if (status != HIERTOPO_SUCCESS)
        return status;
    ht_deal_to_lanes(hier, stage, count);
    return ht_mpi_status(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_PACKED, bytes, hier->counts,
                                        hier->displacements, MPI_PACKED, stage->comm));
}

/* Ranks may describe the message with different datatypes, so it is cut by bytes, and an element
 * may straddle windows. A stream's buffer has room for one window and one element. */
struct stream {
    struct ht_data data;
    int done; /* elements packed or unpacked */
    char *buffer;
    int held; /* bytes */
};

static struct ht_data next_elements(struct stream *stream, int64_t count)
{
    stream->done += (int)count;
    return ht_slice(stream->data, stream->done - count, (int)count);
}

static void drop(struct stream *stream, int64_t bytes)
{
    stream->held -= (int)bytes;
    if (bytes > 0)
        memmove(stream->buffer, stream->buffer + bytes, (size_t)stream->held);
}

static int send_window(const hiertopo_hier *hier, struct stream *stream, int count)
{
    int64_t size = stream->data.type.size;
    struct ht_data elements = next_elements(stream, (count - stream->held + size - 1) / size);
    struct ht_data packed = ht_packed(stream->buffer + stream->held, ht_bytes(elements));

    int status = ht_transfer(hier, elements, packed);
    if (status == HIERTOPO_SUCCESS)
        status = spread_in_lanes(hier, hier->stages, stream->buffer, count, hier->rank);
    stream->held += packed.count;
    drop(stream, count);
    return status;
}

static int receive_window(const hiertopo_hier *hier, struct stream *stream, int count, int root)
{
    int status = spread_in_lanes(hier, hier->stages, stream->buffer + stream->held, count, root);
    stream->held += count;

    struct ht_data elements = next_elements(stream, stream->held / stream->data.type.size);
    if (status == HIERTOPO_SUCCESS)
        status = ht_transfer(hier, ht_packed(stream->buffer, ht_bytes(elements)), elements);
    drop(stream, ht_bytes(elements));
    return status;
}

/* A rank that gets no memory for its stream still relays the windows, so that no other waits. */
static int spread_in_windows(const hiertopo_hier *hier, struct ht_data data, int root)
{
    int64_t total = ht_bytes(data);
    int64_t room = ht_lesser(total, WINDOW + data.type.size);
    char *large = room > HT_SCRATCH_SIZE ? ht_alloc((size_t)room, 1) : NULL;
    struct stream stream = {.data = data, .buffer = room > HT_SCRATCH_SIZE ? large : hier->scratch};
    int status = HIERTOPO_SUCCESS;

    for (int64_t at = 0; status == HIERTOPO_SUCCESS && at < total; at += WINDOW) {
        int count = (int)ht_lesser(WINDOW, total - at);

        if (!stream.buffer)
            status = spread_in_lanes(hier, hier->stages, hier->scratch, count, root);
        else if (data.type.dense)
            status = spread_in_lanes(hier, hier->stages, (char *)data.at + at, count, root);
        else if (hier->rank == root)
            status = send_window(hier, &stream, count);
        else
            status = receive_window(hier, &stream, count, root);
    }
    if (status == HIERTOPO_SUCCESS && !stream.buffer)
        status = HIERTOPO_ERR_NOMEM;
    free(large);
    return status;
}

int hiertopo_bcast(void *buffer, int count, MPI_Datatype type, int root, hiertopo_hier *hier)
{
    struct ht_data data;

    int status = ht_check_root(hier, root);
    if (status == HIERTOPO_SUCCESS)
        status = ht_data_of(buffer, count, type, &data);
    if (status != HIERTOPO_SUCCESS || ht_bytes(data) == 0)
        return status;

    int64_t bytes = ht_bytes(data);
    if (!ht_takes_hierarchy(hier, HT_BCAST, bytes))
        return ht_mpi_status(MPI_Bcast(buffer, count, type, root, hier->all));

    /* The root says whether its elements fit the scratch memory, where only it can know. */
    char cut = (char)(bytes >= CUT_FROM && bytes <= INT_MAX);
    if (cut && bytes > HT_SCRATCH_SIZE) {
        cut = (char)(data.type.size <= HT_SCRATCH_SIZE - WINDOW);
        status = ht_spread(hier, hier->stages, ht_packed(&cut, 1), root);
    }
    if (status != HIERTOPO_SUCCESS)
        return status;
    return cut ? spread_in_windows(hier, data, root) : ht_spread(hier, hier->stages, data, root);
}
