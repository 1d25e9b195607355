/* Any text as traffic: as it looks, and as each format. */
#include "traffic/recording.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum ht_input format = HT_INPUT_AUTO; format <= HT_INPUT_SCOTCH; format++) {
        struct ht_recording recording;
        struct ht_reader text;

        if (ht_reader_open_text(&text, "input", data, size) == HIERTOPO_SUCCESS) {
            bool parsed =
                ht_traffic_file_parse(&text, format, size % 8 == 0, &recording) == HIERTOPO_SUCCESS;
            if (parsed != (recording.graph != NULL))
                abort();
            ht_recording_free(&recording);
        }
        ht_reader_close(&text);
    }
    return 0;
}
