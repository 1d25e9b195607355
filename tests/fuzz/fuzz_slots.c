/* Any text as a slots file. */
#include "map/slots_file.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ht_reader text;
    hiertopo_slots *slots;

    if (ht_reader_open_text(&text, "input", data, size) == HIERTOPO_SUCCESS) {
        bool parsed = ht_slots_parse(&text, &slots) == HIERTOPO_SUCCESS;
        if (parsed != (slots != NULL))
            abort();
        hiertopo_slots_free(slots);
    }
    ht_reader_close(&text);
    return 0;
}
