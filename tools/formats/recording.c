#include "formats/recording.h"

#include "formats/edges.h"

int ht_recording_parse(struct ht_reader *text, enum ht_input format, struct ht_recording *recording)
{
    (void)format;
    *recording = (struct ht_recording){0};
    return ht_metis_parse(text, recording);
}

int ht_recording_read(const char *path, enum ht_input format, struct ht_recording *recording)
{
    struct ht_reader text;

    *recording = (struct ht_recording){0};
    int status = ht_reader_open(&text, path);
    if (status == HIERTOPO_SUCCESS)
        status = ht_recording_parse(&text, format, recording);
    ht_reader_close(&text);
    return status;
}
