#include "launch/ancestors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *open_about(pid_t process, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%ld/%s", (long)process, name);
    return fopen(path, "re");
}

/* Which of the variables a process was started with; none for another user's. */
static unsigned find_inherited(pid_t process, const char *const names[], int count)
{
    FILE *file = open_about(process, "environ");
    unsigned found = 0;
    char *entry = NULL;

    for (size_t size = 0; file && getdelim(&entry, &size, '\0', file) > 0;) {
        entry[strcspn(entry, "=")] = '\0';
        for (int i = 0; i < count; i++)
            found |= (unsigned)(strcmp(entry, names[i]) == 0) << i;
    }
    free(entry);
    if (file)
        fclose(file);
    return found;
}

static pid_t parent_of(pid_t process)
{
    FILE *file = open_about(process, "status");
    char line[128];
    long parent = 0;

    while (file && !parent && fgets(line, sizeof line, file))
        if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
            parent = strtol(line + strlen("PPid:"), NULL, 10);
    if (file)
        fclose(file);
    return (pid_t)parent;
}

unsigned ht_find_newest_variables(const char *const names[], int count, unsigned among)
{
    for (pid_t process = getppid(); process > 0; process = parent_of(process)) {
        const unsigned lacking = among & ~find_inherited(process, names, count);

        if (lacking)
            return lacking;
    }
    return among;
}
