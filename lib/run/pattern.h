/* `--traffic PATTERN --record FILE`: says at the end whether the pattern was true. */
#ifndef HT_RUN_PATTERN_H
#define HT_RUN_PATTERN_H

#include "run/record/record.h"

/* On rank 0. Does nothing unless `traffic` is a pattern. */
void ht_check_pattern_at_end(const char *traffic, int ranks, struct ht_recorder *recorder);

#endif
