/* The picture's last row: each link's time before and after, as one strip of bars for each level.
 */
#ifndef HT_PLAN_BARS_H
#define HT_PLAN_BARS_H

#include "plan/picture/canvas.h"

/* 0 where there is nothing to draw. */
int ht_bars_height(const hiertopo_slots *slots);

int ht_bars_draw(const struct ht_picture_subject *subject, int top, FILE *file);

#endif
