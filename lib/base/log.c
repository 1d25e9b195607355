#include "base/log.h"

#include "base/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static _Thread_local enum ht_log_mode log_mode;

void ht_log_set_mode(enum ht_log_mode mode)
{
    log_mode = mode;
}

static bool is_verbose(void)
{
    if (log_mode != HT_LOG_BY_VARIABLE)
        return log_mode == HT_LOG_ON;

    bool on = false;
    return ht_parse_switch(ht_getenv_text("HIERTOPO_VERBOSE"), &on) && on;
}

void ht_log(const char *format, ...)
{
    char line[HT_MESSAGE_SIZE];
    va_list arguments;

    if (!is_verbose())
        return;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "hiertopo: %s\n", line);
}

double ht_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
