/* Explaining decisions, where the option `verbose` asks for it. */
#ifndef HT_BASE_LOG_H
#define HT_BASE_LOG_H

#include "base/status.h"

#include <stdbool.h>

enum ht_log_mode {
    HT_LOG_BY_VARIABLE,
    HT_LOG_OFF,
    HT_LOG_ON
};

/* Lets a call's own options override HIERTOPO_VERBOSE, in this thread. */
void ht_log_set_mode(enum ht_log_mode mode);

/* One line on standard error. */
void ht_log(const char *format, ...) HT_PRINTF(1);

/* Elapsed seconds since some fixed moment. */
double ht_now(void);

#endif
