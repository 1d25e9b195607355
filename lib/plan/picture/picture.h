/* The traffic matrix and the links' loads, before and after, as SVG. */
#ifndef HT_PLAN_PICTURE_H
#define HT_PLAN_PICTURE_H

#include "traffic/recording.h"

#include <stdio.h>

struct ht_picture_subject {
    const char *title; /* may be empty */
    const struct ht_recording *traffic;
    const hiertopo_slots *slots;
    const int *mapping;
    int64_t host_cost; /* tells which level to draw as hosts, where the slots have none */
};

int ht_picture_write(const struct ht_picture_subject *subject, FILE *file);

/* What the rows of the picture share. Sizes are in pixels. */
#define HT_PICTURE_SIDE 384
#define HT_PICTURE_GAP 36

static inline int ht_picture_left(bool is_after)
{
    return 110 + is_after * (HT_PICTURE_SIDE + HT_PICTURE_GAP);
}

/* Prints the end of a long text, which tells names apart more often than the start. */
void ht_picture_print_name(FILE *file, const char *text, size_t longest);

#endif
