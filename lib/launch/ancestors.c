#include "launch/ancestors.h"

#include "base/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Which of the variables a process was started with; none for another user's. */
static unsigned find_inherited(pid_t process, const char *const names[], int count)
{
    char path[64];
    unsigned found = 0;
    char *entry = NULL;

    snprintf(path, sizeof path, "/proc/%ld/environ", (long)process);
    FILE *file = fopen(path, "re");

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

pid_t ht_parent_of(pid_t process)
{
    char path[64];
    char text[512];

    snprintf(path, sizeof path, "/proc/%ld/stat", (long)process);
    ht_read_start(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > strlen(") S ")
               ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
               : 0;
}

unsigned ht_find_newest_variables(const char *const names[], int count, unsigned among)
{
    for (pid_t process = getppid(); process > 0; process = ht_parent_of(process)) {
        const unsigned lacking = among & ~find_inherited(process, names, count);

        if (lacking)
            return lacking;
    }
    return among;
}
