/* A hint is refused, or its usual spelling gives the same hint again. */
#include "base/reader.h"
#include "machine/hints/hint.h"

#include <stdlib.h>

static void check(const char *text)
{
    char name[2 * HT_HINT_SIZE];
    struct ht_hint hint;
    struct ht_hint again;

    if (ht_hint_parse(text, &hint) != HIERTOPO_SUCCESS)
        return;
    /* A directory may end in a blank, which only a slash after it preserves. */
    if (hint.rule == HT_RULE_FILESYSTEM)
        return;
    if (ht_hint_parse(ht_hint_name(&hint, name, sizeof name), &again) != HIERTOPO_SUCCESS ||
        !ht_hint_equal(&hint, &again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ht_reader reader;

    if (ht_reader_open_text(&reader, "hint", data, size) == HIERTOPO_SUCCESS)
        check(reader.rest);
    ht_reader_close(&reader);
    return 0;
}
