#include "launch/pmi.h"

#include "base/words.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define LINE_SIZE 2048 /* PMI's values have at most 1,024 characters */
#define PATIENCE_MILLISECONDS 60000

pid_t ht_pmi_server(void)
{
    struct ucred server;
    socklen_t size = sizeof server;

    return getsockopt(ht_getenv_count("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &server, &size) == 0
               ? server.pid
               : 0;
}

void ht_pmi_abort(int exit_status)
{
    dprintf(ht_getenv_count("PMI_FD"), "cmd=abort exitcode=%d\n", exit_status);
}

/* Sends the line, and replaces it by the answer. Yields what follows `key` there, or NULL. */
static const char *ask(char line[LINE_SIZE], const char *key)
{
    struct pollfd server = {.fd = ht_getenv_count("PMI_FD"), .events = POLLIN};

    if (send(server.fd, line, strlen(line), MSG_NOSIGNAL) < 0)
        return NULL;
    for (char *at = line; at < line + LINE_SIZE; at++) {
        if (poll(&server, 1, PATIENCE_MILLISECONDS) != 1 || recv(server.fd, at, 1, 0) != 1)
            return NULL;
        if (*at == '\n') {
            *at = '\0';
            return strstr(line, key) ? strstr(line, key) + strlen(key) : NULL;
        }
    }
    return NULL;
}

/* So many ranks go to each of so many hosts. */
struct block {
    long first_host, hosts, ranks;
};

static bool read_field(const char **text, const char *before, long least, long *number)
{
    char *end;

    if (strncmp(*text, before, strlen(before)) != 0)
        return false;
    *number = strtol(*text + strlen(before), &end, 10);
    *text = end;
    return *number >= least && *number <= INT_MAX;
}

static bool next_block(const char **text, struct block *block)
{
    return read_field(text, ",(", 0, &block->first_host) &&
           read_field(text, ",", 1, &block->hosts) && read_field(text, ",", 1, &block->ranks) &&
           *(*text)++ == ')';
}

/* Deals out `count` ranks by blocks such as ",(0,1,6),(1,1,2))", which repeat. Yields how many of
 * them `host` gets, and sets the host of the last. */
static int deal(const char *blocks, long count, long host, long *last_host)
{
    struct block block;
    long found = 0;

    for (const char *at = blocks; count > 0; count -= block.hosts * block.ranks) {
        at = *at == ')' ? blocks : at;
        if (!next_block(&at, &block))
            return -1;

        const long left = count - (host - block.first_host) * block.ranks;
        if (host >= block.first_host && host < block.first_host + block.hosts && left > 0)
            found += left < block.ranks ? left : block.ranks;
        *last_host = block.first_host + (count - 1) / block.ranks;
    }
    return (int)found;
}

int ht_pmi_local_size(int rank, int size)
{
    char name_line[LINE_SIZE] = "cmd=get_my_kvsname\n";
    char line[LINE_SIZE];
    long host = -1;

    const char *name = ask(name_line, " kvsname=");
    if (!name)
        return -1;
    snprintf(line, sizeof line, "cmd=get kvsname=%.*s key=PMI_process_mapping\n",
             (int)strcspn(name, " "), name);

    const char *blocks = ask(line, " value=(vector");
    if (!blocks || deal(blocks, rank + 1L, -1, &host) < 0)
        return -1;
    return deal(blocks, size, host, &host);
}
