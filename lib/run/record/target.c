#include "run/record/target.h"

#include "base/output.h"
#include "base/status.h"
#include "run/shim.h"
#include "traffic/recording.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_SIZE 4096

static struct {
    const char *path;
    FILE *file; /* open, so that it outlasts its name */
    pid_t process;
} old;

/* Devices and standard output are only written to. */
static bool would_lose_content(const char *path)
{
    struct stat file, standard;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0 &&
           (fstat(STDOUT_FILENO, &standard) != 0 || standard.st_dev != file.st_dev ||
            standard.st_ino != file.st_ino);
}

static bool is_recording(const char *path)
{
    char head[HEAD_SIZE] = "";
    FILE *file = fopen(path, "re");
    const bool has_head = file && fread(head, 1, sizeof head - 1, file) > 0;

    if (file)
        fclose(file);
    return has_head && ht_recording_version(head) >= 0;
}

int ht_target_check(const char *path)
{
    if (would_lose_content(path) && !is_recording(path))
        return ht_fail(HIERTOPO_ERR_FILE, "%s is no recording, so it is not replaced", path);
    return ht_output_try(path);
}

static int put_back(struct ht_output *output)
{
    HT_TRY(ht_output_open(old.path, output));
    for (int byte; (byte = getc(old.file)) != EOF;)
        putc(byte, output->file);
    return ferror(old.file) ? HIERTOPO_ERR_FILE : ht_outputs_commit(output, 1);
}

static void at_exit(int exit_status, void *unused)
{
    struct ht_output output = {0};

    (void)unused;
    if (exit_status == 0 || getpid() != old.process)
        return;
    if (put_back(&output) == HIERTOPO_SUCCESS)
        ht_warn("the program exits with %d, so %s keeps its earlier recording", exit_status,
                old.path);
    ht_outputs_close(&output, 1);
}

bool ht_target_guard(const char *path)
{
    old.path = path;
    old.process = getpid();
    old.file = would_lose_content(path) ? fopen(path, "re") : NULL;
    if (old.file)
        on_exit(at_exit, NULL);
    return old.file;
}
