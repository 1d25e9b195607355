#include "machine/placement.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void make_slots(const struct ht_placement *placement)
{
    struct ht_options options;
    struct ht_job job = {0};
    hiertopo_slots *slots = NULL;

    if (ht_options_resolve(NULL, &options) == HIERTOPO_SUCCESS &&
        ht_placement_job(placement, "", &job) == HIERTOPO_SUCCESS)
        ht_job_slots(&job, &options, &slots);
    hiertopo_slots_free(slots);
    ht_job_free(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ht_placement placement = {0};
    struct ht_reader reader;

    /* A node's path must not lead out of the working folder. */
    if (size > 0 && memchr(data, '/', size))
        return 0;
    if (ht_reader_open_text(&reader, "fuzz", data, size) == HIERTOPO_SUCCESS &&
        ht_placement_parse(&reader, "pack:2 core:4 pu:2", false, &placement) == HIERTOPO_SUCCESS)
        make_slots(&placement);
    ht_placement_free(&placement);
    ht_reader_close(&reader);
    return 0;
}
