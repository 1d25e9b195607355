#include "run/handover.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An abstract name, which leaves no file behind. */
socklen_t ht_watcher_address(struct sockaddr_un *address)
{
    const char *name = getenv(HT_RUN_WATCHER);

    if (!name)
        return 0;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "%s", name);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1));
}

void ht_watcher_tell(enum ht_watch_news news)
{
    struct sockaddr_un address;
    const socklen_t size = ht_watcher_address(&address);
    const int channel = size ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;

    if (channel < 0)
        return;
    sendto(channel, &(char){(char)news}, 1, MSG_DONTWAIT, (struct sockaddr *)&address, size);
    close(channel);
}

/* A script may have added entries of its own around ours. */
static void remove_entry(const char *name, const char *entry)
{
    const char *list = getenv(name);
    const char *start = list ? strstr(list, entry) : NULL;
    char *rest;

    if (!start)
        return;

    const char *end = start + strlen(entry);
    if (*end)
        end++;
    else if (start > list)
        start--;
    if (start == list && !*end) {
        unsetenv(name);
    } else if (asprintf(&rest, "%.*s%s", (int)(start - list), list, end) >= 0) {
        setenv(name, rest, 1);
        free(rest);
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool undo_one(void)
{
    char name[256];

    for (char **entry = environ; *entry; entry++) {
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        const char *value = starts_with(name, HT_RUN_PREFIX) ? getenv(name) : NULL;
        if (!value)
            continue;
        if (starts_with(name, HT_RUN_ADDED))
            remove_entry(name + strlen(HT_RUN_ADDED), value);
        return unsetenv(name) == 0;
    }
    return false;
}

void ht_handover_undo(void)
{
    while (undo_one())
        continue;
}

/* The first line of one of a process's files in /proc that has the text; the caller frees it. */
static char *find_line(long process, const char *name, const char *text)
{
    char path[64];
    char *line = NULL;
    size_t size = 0;
    bool is_found = false;

    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    FILE *file = fopen(path, "re");
    while (file && !is_found && getline(&line, &size, file) > 0)
        is_found = strstr(line, text);
    if (file)
        fclose(file);
    if (is_found)
        return line;
    free(line);
    return NULL;
}

static long parent_of(long process)
{
    char *line = find_line(process, "status", "PPid:");
    const long parent = line ? strtol(line + strlen("PPid:"), NULL, 10) : 0;

    free(line);
    return parent;
}

static bool has_wrappers(long process)
{
    char *line = find_line(process, "maps", "/" HT_RUN_WRAPPERS);
    const bool has = line;

    free(line);
    return has;
}

bool ht_handover_is_inherited(void)
{
    const char *step = getenv(HT_RUN_STEP);
    const char *own_step = getenv("SLURM_STEP_ID");
    const char *process = getenv(HT_RUN_PROCESS);
    const long command = process ? strtol(process, NULL, 10) : getpid();

    if (step && own_step && strcmp(step, own_step) != 0)
        return true;
    for (long at = getpid(); at != command && (at = parent_of(at)) > 0;)
        if (has_wrappers(at))
            return true;
    return false;
}
