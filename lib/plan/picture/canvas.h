/* What the rows of the picture share. */
#ifndef HT_PLAN_CANVAS_H
#define HT_PLAN_CANVAS_H

#include "map/graph_file.h"

struct ht_picture_subject {
    const char *title; /* may be empty */
    const hiertopo_graph *graph;
    double scale; /* the figures are the weights divided by this */
    const hiertopo_slots *slots;
    const int *mapping;
    int64_t host_cost; /* tells which level to draw as hosts, where the slots have none */
};

/* In pixels. */
#define HT_PICTURE_SIDE 384
#define HT_PICTURE_GAP 36

static inline int ht_picture_left(bool is_after)
{
    return 110 + is_after * (HT_PICTURE_SIDE + HT_PICTURE_GAP);
}

/* Prints the end of a long text, which tells names apart more often than the start. */
static inline void ht_picture_print_name(FILE *file, const char *text, size_t longest)
{
    if (strlen(text) > longest) {
        fputs("&#8230;", file);
        for (text += strlen(text) - longest + 1; (*text & 0xC0) == 0x80;)
            text++;
    }
    ht_print_xml(file, text);
}

#endif
