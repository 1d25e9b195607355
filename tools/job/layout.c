#include "job/layout.h"

#include "base/alloc.h"
#include "base/words.h"
#include "cli/buffer.h"
#include "cli/text.h"
#include "formats/fields.h"
#include "job/cores.h"
#include "machine/network/hostlist.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

struct host {
    int room;  /* 0 until it is known */
    int ranks; /* that it gets */
    int placed;
};

struct layout {
    int ranks, ranks_per_host, cores_per_rank, host_count; /* 0 until they are known */
    bool round_robin;
    struct ht_hostlist list; /* empty where the hosts are only counted */
    struct ht_cores cores;
    struct host *hosts;
    int *host_of; /* by rank */
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int check_distinct(const struct ht_hostlist *list)
{
    char **names = ht_copy(list->names, (size_t)list->count, sizeof *names);
    int status = HIERTOPO_SUCCESS;

    if (!names)
        return HIERTOPO_ERR_NOMEM;
    qsort(names, (size_t)list->count, sizeof *names, compare_names);
    for (int i = 1; status == HIERTOPO_SUCCESS && i < list->count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            status = ht_usage_error("--hosts names '%s' twice; write HOST:RANKS", names[i]);
    free(names);
    return status;
}

/* Cuts the count off HOST:RANKS. */
static int parse_host(char *name, struct host *host)
{
    char *colon = strrchr(name, ':');
    int64_t room = 0;

    if (colon == name || strchr(name, '#') ||
        (colon && !ht_parse_integer(colon + 1, 1, HT_MAX_RANKS, &room)))
        return ht_usage_error("--hosts: '%s' is neither HOST nor HOST:RANKS", name);
    if (colon)
        *colon = '\0';
    host->room = (int)room;
    return HIERTOPO_SUCCESS;
}

static int read_hosts(const struct ht_arguments *arguments, struct layout *layout)
{
    const char *hosts = ht_flag_text(arguments, "hosts");
    struct stat file;

    if (!hosts || !hosts[strspn(hosts, "+-0123456789")])
        return ht_flag_count(arguments, "hosts", HT_MAX_RANKS, &layout->host_count);

    if (strchr(hosts, '/') || (stat(hosts, &file) == 0 && S_ISREG(file.st_mode)))
        return ht_usage_error("--hosts takes names, not a file: write --hosts \"$(cat FILE)\", or "
                              "HOST:RANKS if '%s' is a host",
                              hosts);
    if (ht_hostlist_expand(hosts, &layout->list))
        return ht_usage_error("--hosts: %s", hiertopo_last_error());
    if (layout->list.count == 0)
        return ht_usage_error("--hosts names no host");
    layout->host_count = layout->list.count;

    int status = HT_ALLOC(layout->hosts, layout->host_count);
    for (int h = 0; status == HIERTOPO_SUCCESS && h < layout->host_count; h++)
        status = parse_host(layout->list.names[h], &layout->hosts[h]);
    return status == HIERTOPO_SUCCESS ? check_distinct(&layout->list) : status;
}

static int read_cores(const char *description, struct ht_cores *cores)
{
    struct ht_node node;
    int status =
        *description ? ht_node_read(description, false, &node) : ht_node_discover(false, &node);

    if (status == HIERTOPO_SUCCESS)
        status = ht_cores_list(&node, cores);
    ht_node_free(&node);
    return status;
}

static int read_flags(const struct ht_arguments *arguments, struct layout *layout)
{
    layout->round_robin = ht_flag_choice(arguments, "distribution") == 1;
    if ((!layout->ranks && ht_flag_count(arguments, "ranks", HT_MAX_RANKS, &layout->ranks)) ||
        ht_flag_count(arguments, "ranks_per_host", HT_MAX_RANKS, &layout->ranks_per_host) ||
        ht_flag_count(arguments, "cores_per_rank", HT_MAX_CPUS, &layout->cores_per_rank))
        return HIERTOPO_ERR_OPTION;

    int status = read_hosts(arguments, layout);
    if (status == HIERTOPO_SUCCESS)
        status = read_cores(arguments->options.node, &layout->cores);
    return status;
}

/* Hosts without a count share evenly the ranks that the others leave. */
static void share_ranks(struct layout *layout)
{
    int64_t left = layout->ranks;
    int open = 0;

    for (int h = 0; h < layout->host_count; h++) {
        left -= layout->hosts[h].room;
        open += !layout->hosts[h].room;
    }
    for (int h = 0; h < layout->host_count && left > 0 && open > 0; h++) {
        if (layout->hosts[h].room)
            continue;
        layout->hosts[h].room = (int)((left + open - 1) / open);
        left -= layout->hosts[h].room;
        open--;
    }
}

/* Works out whichever of the counts were not given. */
static int complete_counts(struct layout *layout)
{
    int a_core_each = layout->cores.count / (layout->cores_per_rank ? layout->cores_per_rank : 1);
    int64_t room = 0;

    if (!layout->ranks_per_host && !(layout->ranks && layout->host_count))
        layout->ranks_per_host = a_core_each ? a_core_each : 1;
    if (!layout->host_count)
        layout->host_count = layout->ranks ? (layout->ranks - 1) / layout->ranks_per_host + 1 : 1;
    if (!layout->hosts && HT_ALLOC(layout->hosts, layout->host_count))
        return HIERTOPO_ERR_NOMEM;

    if (!layout->ranks_per_host)
        share_ranks(layout);
    for (int h = 0; h < layout->host_count; h++) {
        if (!layout->hosts[h].room)
            layout->hosts[h].room = layout->ranks_per_host;
        room += layout->hosts[h].room;
    }

    if (room < layout->ranks)
        return ht_fail(HIERTOPO_ERR_ARG, "%d ranks do not fit: the %d host%s room for %" PRId64,
                       layout->ranks, layout->host_count,
                       layout->host_count == 1 ? " has" : "s have", room);
    if (!layout->ranks && room > HT_MAX_RANKS)
        return ht_fail(HIERTOPO_ERR_LIMIT, "%" PRId64 " ranks are more than the limit of %d", room,
                       HT_MAX_RANKS);
    if (!layout->ranks)
        layout->ranks = (int)room;
    return HIERTOPO_SUCCESS;
}

/* Goes round the hosts that still have room, until the ranks run out. */
static int deal_ranks(struct layout *layout)
{
    int *open;
    int open_count = layout->host_count;

    if (HT_ALLOC(layout->host_of, layout->ranks) || HT_ALLOC(open, open_count))
        return HIERTOPO_ERR_NOMEM;
    for (int h = 0; h < open_count; h++)
        open[h] = h;

    for (int rank = 0, kept = 0; rank < layout->ranks; open_count = kept, kept = 0) {
        for (int i = 0; i < open_count; i++) {
            struct host *host = &layout->hosts[open[i]];
            int turn = layout->round_robin ? 1 : host->room;

            for (; turn > 0 && host->ranks < host->room && rank < layout->ranks; turn--) {
                layout->host_of[rank++] = open[i];
                host->ranks++;
            }
            if (host->ranks < host->room)
                open[kept++] = open[i];
        }
    }
    free(open);
    return HIERTOPO_SUCCESS;
}

static int print_ranks(struct layout *layout, FILE *file)
{
    for (int rank = 0; rank < layout->ranks; rank++) {
        int h = layout->host_of[rank];
        struct host *host = &layout->hosts[h];

        if ((int64_t)host->ranks * layout->cores_per_rank > layout->cores.count)
            return ht_fail(HIERTOPO_ERR_ARG, "a node of %d cores cannot give %d each to %d rank%s",
                           layout->cores.count, layout->cores_per_rank, host->ranks,
                           ht_plural(host->ranks));
        if (layout->list.count)
            fprintf(file, "%s ", layout->list.names[h]);
        else
            fprintf(file, "host%d ", h);
        ht_cores_print_share(&layout->cores, layout->cores_per_rank ? layout->cores_per_rank : 1,
                             host->placed++, host->ranks, file);
        fputc('\n', file);
    }
    return HIERTOPO_SUCCESS;
}

static int write_text(struct layout *layout, struct ht_reader *text)
{
    struct ht_buffer buffer;

    int status = ht_buffer_open(&buffer);
    if (status == HIERTOPO_SUCCESS)
        status = ht_buffer_finish(&buffer, print_ranks(layout, buffer.file));
    if (status == HIERTOPO_SUCCESS)
        status = ht_reader_open_text(text, "--hosts", buffer.text, buffer.size);
    free(buffer.text);
    return status;
}

int ht_layout_write(const struct ht_arguments *arguments, int ranks, struct ht_reader *text,
                    bool *unnamed)
{
    struct layout layout = {.ranks = ranks};

    *text = (struct ht_reader){0};
    int status = read_flags(arguments, &layout);
    if (status == HIERTOPO_SUCCESS)
        status = complete_counts(&layout);
    if (status == HIERTOPO_SUCCESS)
        status = deal_ranks(&layout);
    if (status == HIERTOPO_SUCCESS)
        status = write_text(&layout, text);
    if (status != HIERTOPO_SUCCESS)
        ht_reader_close(text);

    *unnamed = layout.list.count == 0;
    ht_hostlist_free(&layout.list);
    ht_cores_free(&layout.cores);
    free(layout.hosts);
    free(layout.host_of);
    return status;
}
