#include "cli/buffer.h"

#include "base/status.h"

#include <stdbool.h>

int ht_buffer_open(struct ht_buffer *buffer)
{
    *buffer = (struct ht_buffer){0};
    buffer->file = open_memstream(&buffer->text, &buffer->size);
    return buffer->file ? HIERTOPO_SUCCESS : ht_fail(HIERTOPO_ERR_NOMEM, "out of memory");
}

int ht_buffer_finish(struct ht_buffer *buffer, int status)
{
    bool failed = ferror(buffer->file);

    failed = fclose(buffer->file) != 0 || failed || !buffer->text;
    buffer->file = NULL;
    if (status == HIERTOPO_SUCCESS && failed)
        return ht_fail(HIERTOPO_ERR_NOMEM, "out of memory");
    return status;
}
