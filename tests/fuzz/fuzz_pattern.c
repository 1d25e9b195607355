/* Any text as a pattern. What is printed for it must parse to the same. */
#include "map/graph_file.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define RANKS 24

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[2 * sizeof(struct ht_pattern_text)] = "";
    struct ht_pattern pattern, again;
    hiertopo_graph *graph = NULL;

    memcpy(text, data, size < sizeof text ? size : sizeof text - 1);
    if (!ht_looks_like_pattern(text) || ht_pattern_parse(text, &pattern) != HIERTOPO_SUCCESS)
        return 0;
    if (ht_pattern_parse(ht_pattern_text(&pattern).text, &again) != HIERTOPO_SUCCESS ||
        strcmp(ht_pattern_text(&pattern).text, ht_pattern_text(&again).text) != 0)
        abort();
    if (ht_graph_of_pattern(text, RANKS, &graph) == HIERTOPO_SUCCESS &&
        graph->vertex_count != RANKS)
        abort();
    hiertopo_graph_free(graph);
    return 0;
}
