#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int ht_draft_open(const char *path, struct ht_draft *draft)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;

    *draft = (struct ht_draft){0};
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return errno;
    if (exists && !S_ISREG(old.st_mode)) {
        draft->file = fopen(path, "we");
        return draft->file ? 0 : errno;
    }

    /* Through a symbolic link, not over it. */
    if (!realpath(path, draft->target) &&
        snprintf(draft->target, sizeof draft->target, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    snprintf(draft->temporary, sizeof draft->temporary, "%s.%ld-%lld.tmp", draft->target,
             (long)getpid(), (long long)time(NULL));
    draft->file = fopen(draft->temporary, "wxe");
    if (!draft->file)
        return errno;
    if (exists)
        fchmod(fileno(draft->file), old.st_mode & ACCESSPERMS);
    return 0;
}

int ht_draft_try(const char *path)
{
    struct ht_draft trial;
    struct stat old;

    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode))
        return 0;

    int error = ht_draft_open(path, &trial);
    return trial.file ? ht_draft_close(&trial, false) : error;
}

int ht_draft_close(struct ht_draft *draft, bool keep)
{
    bool is_temporary = draft->temporary[0] != '\0';
    int error = 0;

    if (fflush(draft->file) != 0 || (is_temporary && fsync(fileno(draft->file)) != 0))
        error = errno;
    else if (ferror(draft->file))
        error = EIO;
    if (fclose(draft->file) != 0 && !error)
        error = errno;
    if (is_temporary && keep && !error && rename(draft->temporary, draft->target) != 0)
        error = errno;
    if (is_temporary && (!keep || error))
        unlink(draft->temporary);
    return error;
}
