/* Reading a hint. */
#ifndef HT_MACHINE_HINTS_HINT_H
#define HT_MACHINE_HINTS_HINT_H

#include "machine/survey_flags.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the longest hint and its final NUL. */
#define HT_HINT_SIZE 4096

/* As much of a hint as a message quotes. */
#define HT_HINT_NAME_SIZE 256

/* How groups are formed. */
enum ht_rule {
    HT_RULE_NONE, /* a NULL hint */

    /* Each host decides alone. */
    HT_RULE_SELF,
    HT_RULE_HOST,
    HT_RULE_OBJECT, /* `number` is an enum ht_kind */

    /* Likewise, from its devices. */
    HT_RULE_GPU,
    HT_RULE_NIC,
    HT_RULE_GPU_NUMBER,
    HT_RULE_BUS_ID,
    HT_RULE_DEVICE_NAME,
    HT_RULE_HOST_BRIDGES,

    /* These need the whole job. */
    HT_RULE_AUTO,
    HT_RULE_CLUSTER,
    HT_RULE_SWITCH,
    HT_RULE_TORUS,
    HT_RULE_MIN_SIZE,
    HT_RULE_MIN_MEMORY,

    /* Only running processes can tell. */
    HT_RULE_FILESYSTEM
};

/* Plain data, so that it can be sent. All spellings of a hint give the same members. */
struct ht_hint {
    int rule; /* enum ht_rule */
    int64_t number;
    char text[HT_HINT_SIZE]; /* a bus id, a device name or a directory */
};

/* NULL gives HT_RULE_NONE. Fails with HIERTOPO_ERR_HINT. */
int ht_hint_parse(const char *text, struct ht_hint *hint);

bool ht_hint_equal(const struct ht_hint *a, const struct ht_hint *b);

/* Writes the hint in its usual spelling, cut to `size`, and returns `name`. */
const char *ht_hint_name(const struct ht_hint *hint, char *name, size_t size);

static inline bool ht_hint_needs_devices(const struct ht_hint *hint)
{
    return hint->rule >= HT_RULE_GPU && hint->rule <= HT_RULE_HOST_BRIDGES;
}

static inline bool ht_hint_is_per_host(const struct ht_hint *hint)
{
    return hint->rule < HT_RULE_AUTO;
}

/* What the survey must be opened with, at least. */
static inline int ht_hint_survey_flags(const struct ht_hint *hint)
{
    if (ht_hint_needs_devices(hint))
        return HT_SURVEY_DEVICES;
    return ht_hint_is_per_host(hint) || hint->rule == HT_RULE_FILESYSTEM ? 0 : HT_SURVEY_JOB;
}

#endif
