#include "watcher.h"

#include "base/print.h"
#include "run/handover.h"

#include <dirent.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const reasons[] = {
    [HT_WATCH_NOTHING] =
        ("never called a shared library's MPI_Init under hiertopo: is it or its MPI "
         "linked statically, or was LD_PRELOAD replaced on the way?"),
    [HT_WATCH_SESSIONS] = "uses MPI sessions and never called MPI_Init",
    [HT_WATCH_OPENSHMEM] = "uses OpenSHMEM and never called MPI_Init",
};

/* The launcher and the program's pipes must see the program's end. */
static void close_others(int channel, int process)
{
    DIR *folder = opendir("/proc/self/fd");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);

        if (file != STDERR_FILENO && file != channel && file != process && file != dirfd(folder))
            close(file);
    }
    if (folder)
        closedir(folder);
}

static void watch(int channel, int process, const char *program)
{
    struct pollfd files[] = {{channel, POLLIN, 0}, {process, POLLIN, 0}};
    unsigned char news = HT_WATCH_NOTHING;

    close_others(channel, process);
    while (poll(files, 2, -1) > 0 && files[0].revents)
        if (recv(channel, &news, 1, 0) != 1 || news >= HT_WATCH_OVER)
            return;
    fputs("hiertopo: warning: nothing was done, since the program ", stderr);
    if (news == HT_WATCH_NOTHING) {
        ht_print_plain(stderr, program);
        fputc(' ', stderr);
    }
    fprintf(stderr, "%s\n", reasons[news]);
}

static void fork_watcher(int channel, int process, const char *program)
{
    const pid_t child = fork();

    if (child == 0 && fork() == 0) {
        setvbuf(stderr, NULL, _IOLBF, 0);
        watch(channel, process, program);
    }
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
}

void ht_watcher_start(const char *program)
{
#ifdef SYS_pidfd_open
    struct sockaddr_un address;
    const socklen_t size = ht_watcher_address(&address);
    const int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    const int process = (int)syscall(SYS_pidfd_open, getpid(), 0);

    if (channel >= 0 && process >= 0 && bind(channel, (struct sockaddr *)&address, size) == 0)
        fork_watcher(channel, process, program);
    if (channel >= 0)
        close(channel);
    if (process >= 0)
        close(process);
#else
    (void)program, (void)fork_watcher;
#endif
}
