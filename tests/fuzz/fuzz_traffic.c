/* Any text as traffic: as it looks, and as each format. */
#include "map/graph_file.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum ht_input format = HT_INPUT_AUTO; format <= HT_INPUT_EDGES; format++) {
        hiertopo_graph *graph = NULL;
        struct ht_traffic traffic;
        struct ht_reader text;

        if (ht_reader_open_text(&text, "input", data, size) == HIERTOPO_SUCCESS) {
            bool parsed =
                ht_traffic_parse(&text, format, size % 8 == 0, &traffic) == HIERTOPO_SUCCESS &&
                ht_graph_of_traffic(&traffic, &graph) == HIERTOPO_SUCCESS;
            if (parsed != (graph != NULL))
                abort();
            hiertopo_graph_free(graph);
        }
        ht_reader_close(&text);
    }
    return 0;
}
