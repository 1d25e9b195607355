/* Takes its input as a network file; and again as a pattern, then an address for each host. */
#include "machine/network/fabric.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define HOSTS 3

/* Hosts that share a group share all the groups above it. */
static void check_and_free(struct ht_fabric *fabric)
{
    int levels = fabric->switch_levels;

    if (levels > HT_MAX_SWITCH_LEVELS || fabric->level_count > HT_MAX_FABRIC_LEVELS)
        abort();
    for (int row = 1; row < fabric->row_count; row++) {
        const int *ours = fabric->switches + row * levels;

        for (int level = 1; level < levels; level++)
            if (ours[level - 1] == fabric->switches[level - 1] &&
                ours[level] != fabric->switches[level])
                abort();
    }
    ht_fabric_free(fabric);
}

static const char *next_line(struct ht_reader *reader)
{
    const char *line = ht_reader_line(reader);

    return line ? line : "";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int ranks[HOSTS] = {0, 1, 2};
    struct ht_station stations[HOSTS] = {{"n0", "", ""}, {"n1.hpc", "", ""}, {"n2", "", ""}};
    struct ht_fabric_query query = {HOSTS, stations, HOSTS, ranks, ranks};
    struct ht_reader reader;
    struct ht_fabric fabric;

    /* With no slash, and in a folder that cannot exist, Include reaches no real file. */
    if (size > 0 && memchr(data, '/', size))
        return 0;
    if (ht_reader_open_text(&reader, "/dev/null/fuzz", data, size) == HIERTOPO_SUCCESS &&
        ht_fabric_read(&reader, &query, &fabric) == HIERTOPO_SUCCESS)
        check_and_free(&fabric);
    ht_reader_close(&reader);

    if (ht_reader_open_text(&reader, "fuzz", data, size) == HIERTOPO_SUCCESS) {
        const char *pattern = next_line(&reader);

        for (int i = 0; i < HOSTS; i++)
            stations[i] = (struct ht_station){stations[i].name, next_line(&reader), pattern};
        if (ht_fabric_locate("", &query, &fabric) != HIERTOPO_SUCCESS)
            abort();
        check_and_free(&fabric);
    }
    ht_reader_close(&reader);
    return 0;
}
