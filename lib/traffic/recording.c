/* Tells the formats apart by their contents, not by their files' names. */
#include "traffic/recording.h"

#include "base/alloc.h"
#include "base/sized.h"
#include "base/words.h"
#include "map/graph.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <ctype.h>
#include <dirent.h>
#include <hiertopo/traffic.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SUFFIX ".prof"
#define LONGEST_METIS_HEADER 4

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* The number of words up to the line's end or comment; -1 unless all are whole numbers. */
static int count_integers(const char *line)
{
    int count = 0;

    for (; *line && !strchr("\r\n" HT_COMMENT_MARKS, *line); count++) {
        line += *line == '-' || *line == '+';
        if (!isdigit((unsigned char)*line))
            return -1;
        line += strspn(line, "0123456789");
        line += strspn(line, " \t\v\f");
    }
    return count;
}

static bool is_square(const char *line, int width)
{
    int rows = 0;

    for (; line && count_integers(line) == width; line = ht_peek_next(line, HT_BLANKS))
        rows++;
    return !line && rows == width;
}

/* A matrix of up to four ranks with spaces starts like a METIS graph. A graph can be square only if
 * its first number counts the other lines; a matrix nearly always starts with 0. */
static bool is_metis(const char *line)
{
    char *rest;
    int width = count_integers(line);
    long first = strtol(line, &rest, 10);
    bool numbers_columns = first == 1 && width > 1 && strtol(rest, NULL, 10) == 2;

    if (width < 1 || width > LONGEST_METIS_HEADER || first == 0 || numbers_columns)
        return false;
    return !is_square(line, width) || (width > 2 && first == width - 1);
}

/* Its version, 0, stands alone above the two counts. No matrix has such rows. */
static bool is_scotch(const char *line)
{
    const char *next = ht_peek_next(line, HT_BLANKS);

    return count_integers(line) == 1 && *line == '0' && next && count_integers(next) == 2 &&
           ht_peek_next(next, HT_BLANKS);
}

static enum ht_input recognize(const char *text)
{
    const char *content = ht_peek_content(text, HT_BLANKS);

    /* A banner may stand among the comments at the top. */
    while (*(text += strspn(text, HT_BLANKS)) && text != content) {
        if (starts_with(text, HT_MARKET_BANNER))
            return HT_INPUT_MARKET;
        if (starts_with(text, HT_MONITORING_BANNER))
            return HT_INPUT_MONITORING;
        text += strcspn(text, "\r\n");
    }
    if (!content)
        return HT_INPUT_AUTO;
    if (*content == 'E' && strchr(" \t", content[1]) && strstr(content, " msgs sent"))
        return HT_INPUT_MONITORING;
    if (is_scotch(content))
        return HT_INPUT_SCOTCH;
    return is_metis(content) ? HT_INPUT_METIS : HT_INPUT_DENSE;
}

static const struct {
    const char *name;
    int (*parse)(struct ht_reader *text, struct ht_recording *recording);
    const char *guess; /* where no banner names the format, an error says what was assumed */
} formats[] = {
    [HT_INPUT_AUTO] = {"auto", NULL, NULL},
    [HT_INPUT_METIS] = {"metis", ht_metis_parse, "a METIS graph"},
    [HT_INPUT_MARKET] = {"matrix-market", ht_market_parse, NULL},
    [HT_INPUT_DENSE] = {"dense", ht_dense_parse, "a dense matrix"},
    [HT_INPUT_MONITORING] = {"monitoring", ht_monitoring_parse, NULL},
    [HT_INPUT_SCOTCH] = {"scotch", ht_scotch_graph_parse, "a Scotch graph"},
};

int ht_traffic_file_parse(struct ht_reader *text, enum ht_input format, bool pattern,
                          struct ht_recording *recording)
{
    enum ht_input found = format == HT_INPUT_AUTO ? recognize(text->rest) : format;

    *recording = (struct ht_recording){.is_pattern = pattern};
    if (!formats[found].parse)
        return ht_fail(HIERTOPO_ERR_FILE, "%s is empty, or holds only comments", text->name);
    if (pattern && found != HT_INPUT_MARKET && found != HT_INPUT_DENSE)
        return ht_not_a_matrix(text->name);

    int status = formats[found].parse(text, recording);
    if (status != HIERTOPO_SUCCESS)
        ht_recording_free(recording);
    if (status == HIERTOPO_ERR_LIMIT)
        return ht_fail(status, "%s: %s", text->name, hiertopo_last_error());
    if (status == HIERTOPO_ERR_FILE && found != format && formats[found].guess)
        return ht_fail(status, "%s (read as %s)", hiertopo_last_error(), formats[found].guess);
    return status;
}

/* The length of PREFIX in PREFIX.RANK.prof; -1 for any other name. */
static int prefix_length(const char *path)
{
    const char *suffix = strrchr(path, '.');
    const char *rank = suffix;

    if (!suffix || strcmp(suffix, SUFFIX) != 0)
        return -1;
    while (rank > path && isdigit((unsigned char)rank[-1]))
        rank--;
    return rank < suffix && rank > path && rank[-1] == '.' ? (int)(rank - path) - 1 : -1;
}

int ht_recording_check_set(int count, char *const paths[])
{
    int length = prefix_length(paths[0]);

    for (int i = 1; i < count; i++)
        if (length < 0 || prefix_length(paths[i]) != length ||
            strncmp(paths[0], paths[i], (size_t)length) != 0)
            return ht_fail(HIERTOPO_ERR_OPTION,
                           "give one graph, or one run's files PREFIX.RANK.prof; not both '%s' "
                           "and '%s'",
                           paths[0], paths[i]);
    return HIERTOPO_SUCCESS;
}

static int prefix_in_folder(const char *path, DIR *folder, char **prefix)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int length = prefix_length(entry->d_name);

        if (length < 0 || strcmp(entry->d_name + length, ".0" SUFFIX) != 0)
            continue;
        if (*prefix)
            return ht_fail(HIERTOPO_ERR_FILE, "%s holds several runs; name one, such as %s", path,
                           *prefix);
        HT_TRY(ht_format(prefix, "%s/%.*s", path, length, entry->d_name));
    }
    if (!*prefix)
        return ht_fail(HIERTOPO_ERR_FILE,
                       "%s is a folder with no monitoring file PREFIX.0" SUFFIX
                       "; Open MPI writes none if its pml is fixed without monitoring: "
                       "give --mca pml ob1,monitoring",
                       path);
    return HIERTOPO_SUCCESS;
}

/* Leaves *prefix NULL unless the path stands for a set of monitoring files. */
static int find_prefix(const char *path, char **prefix)
{
    DIR *folder = opendir(path);
    char first[PATH_MAX];

    if (folder) {
        int status = prefix_in_folder(path, folder, prefix);
        closedir(folder);
        return status;
    }
    if (prefix_length(path) >= 0)
        return ht_format(prefix, "%.*s", prefix_length(path), path);
    snprintf(first, sizeof first, "%s.0" SUFFIX, path);
    if (access(path, F_OK) != 0 && access(first, F_OK) == 0)
        return ht_format(prefix, "%s", path);
    return HIERTOPO_SUCCESS;
}

static int read_one_file(const char *path, enum ht_input format, bool pattern,
                         struct ht_recording *recording)
{
    struct ht_reader text;

    int status = ht_reader_open(&text, path);
    if (status == HIERTOPO_SUCCESS)
        status = ht_traffic_file_parse(&text, format, pattern, recording);
    ht_reader_close(&text);
    return status;
}

int ht_traffic_file_read(const char *path, enum ht_input format, bool pattern,
                         struct ht_recording *recording)
{
    char *prefix = NULL;
    int status = HIERTOPO_SUCCESS;

    *recording = (struct ht_recording){0};
    if (format == HT_INPUT_AUTO || format == HT_INPUT_MONITORING)
        status = find_prefix(path, &prefix);
    if (!prefix)
        return status == HIERTOPO_SUCCESS ? read_one_file(path, format, pattern, recording)
                                          : status;
    if (status == HIERTOPO_SUCCESS)
        status = pattern ? ht_not_a_matrix(path) : ht_monitoring_read(prefix, recording);
    free(prefix);
    return status;
}

int hiertopo_traffic_read(const char *path, const hiertopo_traffic_options *options,
                          hiertopo_graph **graph)
{
    hiertopo_traffic_options given = {.size = sizeof given};
    struct ht_recording recording;

    if (graph)
        *graph = NULL;
    if (!path || !graph)
        return ht_fail(HIERTOPO_ERR_ARG, "path or graph is NULL");
    HT_TRY(ht_sized_check(options, "options"));
    ht_sized_copy(&given, options);

    int format = given.format ? ht_find_name(given.format, HT_TABLE(formats)) : HT_INPUT_AUTO;
    if (format < 0)
        return ht_fail(HIERTOPO_ERR_OPTION, "the format '%.40s' is none of " HT_INPUT_NAMES,
                       given.format);
    HT_TRY(ht_traffic_file_read(path, (enum ht_input)format, given.pattern, &recording));
    *graph = recording.graph;
    (*graph)->file_scale = recording.scale;
    (*graph)->file_in_bytes = recording.in_bytes;
    recording.graph = NULL;
    ht_recording_free(&recording);
    return HIERTOPO_SUCCESS;
}

void ht_recording_free(struct ht_recording *recording)
{
    hiertopo_graph_free(recording->graph);
    ht_profile_free(&recording->profile);
    ht_file_set_free(&recording->machine);
    *recording = (struct ht_recording){0};
}

double hiertopo_traffic_scale(const hiertopo_graph *graph)
{
    return graph && graph->file_scale > 0 ? graph->file_scale : 1;
}
