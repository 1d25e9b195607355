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

/* The first line of a file that has the text; empty if there is none. */
struct line {
    char text[512];
};

static struct line find_line(const char *path, const char *text)
{
    FILE *file = fopen(path, "re");
    struct line line = {""};

    while (file && fgets(line.text, sizeof line.text, file) && !strstr(line.text, text))
        *line.text = '\0';
    if (file)
        fclose(file);
    line.text[strcspn(line.text, "\n")] = '\0';
    return line;
}

static struct line find_for(long process, const char *name, const char *text)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    return find_line(path, text);
}

static struct line find_kernel(void)
{
    return find_line("/proc/sys/kernel/random/boot_id", "");
}

static struct line find_namespace(void)
{
    struct line line = {""};

    return readlink("/proc/self/ns/pid", line.text, sizeof line.text - 1) > 0 ? line
                                                                              : (struct line){""};
}

bool ht_handover_sign(void)
{
    char process[32];

    snprintf(process, sizeof process, "%ld", (long)getpid());
    return setenv(HT_RUN_PROCESS, process, 1) == 0 &&
           setenv(HT_RUN_NAMESPACE, find_namespace().text, 1) == 0 &&
           setenv(HT_RUN_KERNEL, find_kernel().text, 1) == 0;
}

static bool differs(const char *variable, struct line own)
{
    const char *signed_as = getenv(variable);

    return signed_as && *signed_as && *own.text && strcmp(signed_as, own.text) != 0;
}

/* The variables are meant for what descends from the command, with no MPI program on the way. From
 * within a container, the command may be out of sight. */
bool ht_handover_is_inherited(void)
{
    const char *process = getenv(HT_RUN_PROCESS);
    const bool is_contained = differs(HT_RUN_NAMESPACE, find_namespace());
    const long command = process && !is_contained ? strtol(process, NULL, 10) : -1;

    if (!process || differs(HT_RUN_KERNEL, find_kernel()))
        return process;
    for (long at = getpid(); at != command;) {
        const struct line parent = find_for(at, "status", "PPid:");

        at = *parent.text ? strtol(parent.text + strlen("PPid:"), NULL, 10) : 0;
        if (at == 0)
            return *parent.text && !is_contained;
        if (*find_for(at, "maps", "/" HT_RUN_WRAPPERS).text)
            return true;
    }
    return false;
}
