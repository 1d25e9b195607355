/* The traffic matrix and the links' loads, before and after, as SVG. */
#ifndef HT_PLAN_PICTURE_H
#define HT_PLAN_PICTURE_H

#include "plan/picture/canvas.h"

int ht_picture_write(const struct ht_picture_subject *subject, FILE *file);

#endif
