#include "capture.h"

#include "base/alloc.h"
#include "base/reader.h"
#include "support/support.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static const char *capture_path;
static int real_error;

void capture_start(void)
{
    capture_path = scratch_file("stderr", "");
    real_error = dup(STDERR_FILENO);

    int file = open(capture_path, O_WRONLY);
    assert_int_equal(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
}

char *capture_end(void)
{
    dup2(real_error, STDERR_FILENO);
    close(real_error);
    return read_file(capture_path);
}

char *read_file(const char *path)
{
    struct ht_reader reader;
    char *text;

    assert_success(ht_reader_open(&reader, path));
    assert_success(ht_format(&text, "%s", reader.rest));
    ht_reader_close(&reader);
    return text;
}

void assert_warning(char *text, const char *fragment)
{
    bool is_right = fragment ? strstr(text, "hiertopo: warning: ") == text &&
                                   strstr(text, fragment) && strcspn(text, "\n") + 1 == strlen(text)
                             : !*text;

    if (!is_right)
        fail_msg("standard error holds \"%s\"", text);
    free(text);
}
