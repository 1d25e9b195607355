#include "launch/layout/hosts.h"

#include "base/alloc.h"
#include "base/words.h"
#include "launch/launcher.h"
#include "network/hostlist.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* A host, each time that the list names it. */
struct mention {
    int host;
    int ranks, most_ranks; /* 0 unless given */
};

struct parser {
    struct ht_hosts *hosts;
    size_t count, capacity;
    struct mention *mentions;
    size_t open; /* the mentions from this one on are those that a count would belong to */
    struct ht_hostlist_size size;
    bool numbers_are_hosts;
};

#define refuse(...) ht_fail(HIERTOPO_ERR_OPTION, __VA_ARGS__)

static bool is_number(const char *word)
{
    return !word[strspn(word, "+-." HT_DIGITS)] && strchr(word, '.') == strrchr(word, '.');
}

static int parse_count(const char *digits, const char *word, int *count)
{
    int64_t value;

    if (!ht_parse_integer(digits, 1, HT_MAX_RANKS_A_HOST, &value))
        return refuse("'%.80s' has no number of ranks from 1 to %d", word, HT_MAX_RANKS_A_HOST);
    *count = (int)value;
    return HIERTOPO_SUCCESS;
}

/* [USER@]NAMES, where the names may have Slurm's brackets. */
static int add_hosts(struct parser *parser, const char *names, int ranks)
{
    HT_AUTO(ht_hostlist_free) struct ht_hostlist list = {0};

    if (strchr(names, '@'))
        names = strchr(names, '@') + 1;
    if (!*names)
        return refuse("a host's name is missing");
    if (*names == '^')
        return refuse("'%.80s' excludes a host; list only the hosts to use", names);
    if (strchr("%<", *names) || strcasestr(names, "Name="))
        return refuse("'%.80s' is no host's name, so this is no host list", names);
    HT_TRY(ht_hostlist_measure(names, &parser->size));

    HT_TRY(ht_hostlist_expand(names, &list));
    HT_TRY(HT_RESERVE(parser->mentions, parser->capacity, parser->count + (size_t)list.count));
    parser->open = parser->count;
    for (int i = 0; i < list.count; i++) {
        struct mention *mention = &parser->mentions[parser->count++];
        *mention = (struct mention){.ranks = ranks};
        HT_TRY(ht_names_add(&parser->hosts->names, 0, list.names[i], &mention->host));
    }
    return HIERTOPO_SUCCESS;
}

/* RANKS*HOST:RANKS*HOST..., as LSF's bjobs prints a job's hosts. */
static int parse_products(struct parser *parser, char *word)
{
    for (char *term; (term = ht_next_word(&word, ":"));) {
        char *host = strchr(term, '*');
        int ranks = 1;

        if (host) {
            *host++ = '\0';
            HT_TRY(parse_count(term, term, &ranks));
        }
        HT_TRY(add_hosts(parser, host ? host : term, ranks));
    }
    return HIERTOPO_SUCCESS;
}

/* HOST[:RANKS] */
static int parse_host(struct parser *parser, char *word)
{
    char *colon = strrchr(word, ':');
    int ranks = 0;

    if (strchr(word, '*'))
        return parse_products(parser, word);
    if (colon) {
        HT_TRY(parse_count(colon + 1, word, &ranks));
        *colon = '\0';
        parser->hosts->has_exact_counts = true;
    }
    return add_hosts(parser, word, ranks);
}

static int set_count(struct parser *parser, const char *digits, const char *word, bool is_most)
{
    int count;

    HT_TRY(parse_count(digits, word, &count));
    if (parser->open == parser->count || (!is_most && parser->mentions[parser->open].ranks))
        return refuse("the count '%.80s' follows no host that lacks one", word);
    for (size_t m = parser->open; m < parser->count; m++)
        *(is_most ? &parser->mentions[m].most_ranks : &parser->mentions[m].ranks) = count;
    return HIERTOPO_SUCCESS;
}

/* Cuts out what comes before the next blank, or comma outside brackets. */
static char *next_word(char **line)
{
    char *word = *line + strspn(*line, "," HT_BLANKS);
    char *end = word;

    for (bool inside = false; !strchr(HT_BLANKS, *end) && (inside || *end != ','); end++)
        inside = *end == '[' || (inside && *end != ']');
    *line = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

/* KEY=VALUE, with or without blanks, as Open MPI and hydra put after a host. Leaves the line as it
 * is if it starts with no such key. */
static int parse_attribute(struct parser *parser, char **line, bool *found)
{
    static const struct {
        const char *name;
        enum {
            RANKS,
            MOST_RANKS,
            IGNORED
        } meaning;
    } keys[] = {
        {"slots", RANKS},          {"cpu", RANKS},
        {"count", RANKS},          {"max_slots", MOST_RANKS},
        {"max-slots", MOST_RANKS}, {"slots_max", MOST_RANKS},
        {"slots-max", MOST_RANKS}, {"username", IGNORED},
        {"port", IGNORED},         {"binding", IGNORED},
        {"ifhn", IGNORED},         {"user", IGNORED},
    };
    char *key = *line + strspn(*line, "," HT_BLANKS);
    char *end = key + strcspn(key, "=," HT_BLANKS);

    *found = parser->count > 0 && end[strspn(end, HT_BLANKS)] == '=';
    if (!*found)
        return HIERTOPO_SUCCESS;
    *line = strchr(end, '=') + 1;
    *end = '\0';

    int row = ht_find_name(key, HT_TABLE(keys));
    if (row < 0)
        return refuse("no host list has '%.40s='; did you mean '%s='?", key,
                      ht_nearest_name(key, HT_TABLE(keys)));
    if (keys[row].meaning == IGNORED) {
        ht_next_word(line, HT_BLANKS); /* with its commas */
        return HIERTOPO_SUCCESS;
    }

    const char *value = next_word(line);
    return set_count(parser, value ? value : "", value ? value : key,
                     keys[row].meaning == MOST_RANKS);
}

/* rank 0=HOST slot=0-3 */
static bool is_rankfile_line(const char *line)
{
    int end = 0;

    return sscanf(line, "rank %*[0-9] =%n", &end) == 0 && end > 0;
}

static int parse_line(struct parser *parser, char *line)
{
    if (is_rankfile_line(line))
        return refuse("this is an Open MPI rankfile, not a host list; to plan from its ranks and "
                      "cores, save the job with 'mpirun -rf FILE hiertopo show --save DIR', and "
                      "give --placement DIR/placement");
    parser->open = parser->count;
    for (int words = 0;; words++) {
        bool is_attribute;

        HT_TRY(parse_attribute(parser, &line, &is_attribute));
        if (is_attribute)
            continue;

        char *word = next_word(&line);
        if (!word)
            return HIERTOPO_SUCCESS;
        if (!is_number(word) || parser->numbers_are_hosts) {
            HT_TRY(parse_host(parser, word));
            continue;
        }
        HT_TRY(set_count(parser, word, word, false));

        /* Grid Engine's lines are HOST RANKS QUEUE@HOST PROCESSORS. */
        if (words == 1 && strchr(line, '@'))
            return HIERTOPO_SUCCESS;
    }
}

/* A list that repeats a host without a count names each host once for each rank. */
static int add_up(const struct parser *parser, struct ht_hosts *hosts)
{
    bool counts_mentions = false;

    HT_TRY(HT_ALLOC(hosts->ranks, hosts->names.count));
    for (size_t m = 0; m < parser->count; m++)
        hosts->ranks[parser->mentions[m].host]++;
    for (size_t m = 0; m < parser->count; m++) {
        const struct mention *mention = &parser->mentions[m];

        counts_mentions |=
            hosts->ranks[mention->host] > 1 && !mention->ranks && !mention->most_ranks;
    }
    if (counts_mentions && parser->numbers_are_hosts)
        return refuse("these are counts without hosts; write HOST:RANKS");

    memset(hosts->ranks, 0, (size_t)hosts->names.count * sizeof *hosts->ranks);
    for (size_t m = 0; m < parser->count; m++) {
        const struct mention *mention = &parser->mentions[m];
        int ranks = mention->ranks ? mention->ranks : mention->most_ranks;

        if ((hosts->ranks[mention->host] += ranks ? ranks : counts_mentions) > HT_MAX_RANKS_A_HOST)
            return refuse("%s has more than %d ranks", ht_names_text(&hosts->names, mention->host),
                          HT_MAX_RANKS_A_HOST);
    }
    return HIERTOPO_SUCCESS;
}

static int parse_lines(struct parser *parser, struct ht_reader *text)
{
    for (char *line; (line = ht_reader_content(text, "#"));)
        HT_TRY(parse_line(parser, line));
    if (parser->count == 0)
        return refuse("the list names no host");
    return add_up(parser, parser->hosts);
}

/* As in 1,2:4,n3. With no name before it, that number cannot be a count. */
static bool starts_with_numeric_name(const char *list)
{
    const char *end = list + strspn(list, "." HT_DIGITS);

    return end > list && (*end == ',' || !*end);
}

static int parse(struct ht_reader *text, bool is_file, struct ht_hosts *hosts)
{
    struct parser parser = {.hosts = hosts,
                            .numbers_are_hosts = !is_file && starts_with_numeric_name(text->rest)};

    *hosts = (struct ht_hosts){0};
    int status = parse_lines(&parser, text);
    free(parser.mentions);
    if (status == HIERTOPO_SUCCESS || status == HIERTOPO_ERR_NOMEM)
        return status;
    return is_file ? ht_reader_fail(text, "%s", hiertopo_last_error()) : HIERTOPO_ERR_OPTION;
}

int ht_hosts_parse(struct ht_reader *text, struct ht_hosts *hosts)
{
    return parse(text, true, hosts);
}

static int parse_text(const char *list, struct ht_hosts *hosts)
{
    HT_AUTO(ht_reader_close) struct ht_reader text = {0};

    HT_TRY(ht_reader_open_text(&text, "the host list", list, strlen(list)));
    return parse(&text, false, hosts);
}

static bool names_a_file(const char *word)
{
    struct stat about;

    if (stat(word, &about) == 0)
        return S_ISREG(about.st_mode) || strchr(word, '/');
    return strchr(word, '/') && !strpbrk(word, "#\n");
}

int ht_hosts_read(const char *list_or_path, struct ht_hosts *hosts)
{
    HT_AUTO(ht_reader_close) struct ht_reader text = {0};

    *hosts = (struct ht_hosts){0};
    if (!names_a_file(list_or_path))
        return parse_text(list_or_path, hosts);

    HT_TRY(ht_reader_open(&text, list_or_path));
    return ht_hosts_parse(&text, hosts);
}

static bool parse_tasks(const char *tasks, struct ht_hosts *hosts)
{
    int host = 0;

    for (long count, nodes; *tasks;) {
        if (!ht_slurm_next_count(&tasks, &count, &nodes) || count > HT_MAX_RANKS_A_HOST ||
            nodes > hosts->names.count - host)
            return false;
        while (nodes-- > 0)
            hosts->ranks[host++] = (int)count;
    }
    return host == hosts->names.count;
}

int ht_hosts_from_slurm(const char *nodes, const char *tasks, struct ht_hosts *hosts)
{
    *hosts = (struct ht_hosts){0};

    int status = parse_text(nodes, hosts);
    if (status != HIERTOPO_SUCCESS)
        return ht_fail(status, "SLURM_JOB_NODELIST: %s", hiertopo_last_error());
    if (tasks && !parse_tasks(tasks, hosts))
        return refuse("SLURM_TASKS_PER_NODE is '%.80s', not a count for each of the job's %d nodes",
                      tasks, hosts->names.count);
    return HIERTOPO_SUCCESS;
}

void ht_hosts_free(struct ht_hosts *hosts)
{
    ht_names_free(&hosts->names);
    free(hosts->ranks);
    *hosts = (struct ht_hosts){0};
}
