/* Recordings of version 2, written and read. */
#include "traffic/recording.h"

#include "base/alloc.h"
#include "base/words.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#define MARK "hiertopo recording, version"
#define LATEST_VERSION 2

/* A few bytes can name millions of members, so the file's size is no bound on their memory. */
#define MAX_MEMBERS (1 << 26)

/* The kinds that have a line in this version. The v and w forms are written as sends. */
static const struct {
    const char *name;
    enum ht_collective_kind kind, also;
    bool has_root;
} kinds[] = {
    {"barrier", HT_BARRIER, HT_BARRIER, false},
    {"bcast", HT_BCAST, HT_BCAST, true},
    {"reduce", HT_REDUCE, HT_REDUCE, true},
    {"allreduce", HT_ALLREDUCE, HT_ALLREDUCE, false},
    {"scan", HT_SCAN, HT_EXSCAN, false},
    {"reduce_scatter", HT_REDUCE_SCATTER, HT_REDUCE_SCATTER_BLOCK, false},
    {"gather", HT_GATHER, HT_GATHER, true},
    {"scatter", HT_SCATTER, HT_SCATTER, true},
    {"allgather", HT_ALLGATHER, HT_ALLGATHER, false},
    {"alltoall", HT_ALLTOALL, HT_ALLTOALL, false},
};

struct range {
    int first, stride, count;
};

/* With the banner of version 1, release 1.0 gets as far as the version and refuses that. */
void ht_recording_write_start(int rank_count, FILE *file)
{
    fprintf(file, "%s matrix coordinate integer general\n%% " MARK " 2\nranks %d\n",
            HT_MARKET_BANNER, rank_count);
}

static void write_file(const struct ht_named_file *embedded, FILE *file)
{
    fprintf(file, "file %s\n", embedded->name);
    for (const char *line = embedded->content.text; *(line += strspn(line, "\r\n"));) {
        size_t length = strcspn(line, "\r\n");

        fprintf(file, "|%.*s\n", (int)length, line);
        line += length;
    }
}

static void write_range(struct range range, FILE *file)
{
    fprintf(file, " %d", range.first);
    if (range.count > 1)
        fprintf(file, "-%d", range.first + (range.count - 1) * range.stride);
    if (range.count > 1 && range.stride > 1)
        fprintf(file, ":%d", range.stride);
}

static struct range range_at(const int ranks[], int count)
{
    struct range range = {ranks[0], count > 1 ? ranks[1] - ranks[0] : 0, 1};

    while (range.stride > 0 && range.count < count &&
           ranks[range.count] - ranks[range.count - 1] == range.stride)
        range.count++;
    return range;
}

static void write_group(const struct ht_rank_group *group, FILE *file)
{
    fputs("group", file);
    for (int i = 0; i < group->size;) {
        struct range range = range_at(group->members + i, group->size - i);

        write_range(range, file);
        i += range.count;
    }
    fputc('\n', file);
    for (size_t c = 0; c < group->collective_count; c++) {
        const struct ht_collective *collective = &group->collectives[c];
        size_t row = 0;

        while (row + 1 < HT_COUNT(kinds) && kinds[row].kind != collective->kind &&
               kinds[row].also != collective->kind)
            row++;
        fputs(kinds[row].name, file);
        if (kinds[row].has_root)
            fprintf(file, " %d", collective->root);
        fprintf(file, " %" PRId64 " %" PRId64 "\n", collective->bytes, collective->calls);
    }
}

void ht_recording_write_part(const struct ht_traffic *part, FILE *file)
{
    for (size_t i = 0; i < part->machine.count; i++)
        write_file(&part->machine.files[i], file);
    if (part->bcast_doubles)
        fputs("bcast_tree doubling\n", file);
    for (size_t t = 0; t < part->time_count; t++)
        fprintf(file, "time %d %" PRId64 " %" PRId64 "\n", part->times[t].rank,
                part->times[t].in_mpi, part->times[t].in_all);
    for (size_t f = 0; f < part->run.flow_count; f++) {
        const struct ht_flow *flow = &part->run.flows[f];

        fprintf(file, "send %d", flow->source);
        write_range((struct range){flow->first, flow->stride, flow->count}, file);
        fprintf(file, " %" PRId64 " %" PRId64 "\n", flow->volume.bytes, flow->volume.messages);
    }
    for (size_t g = 0; g < part->run.group_count; g++)
        write_group(&part->run.groups[g], file);
}

void ht_recording_write_end(FILE *file)
{
    fputs("end\n", file);
}

struct parser {
    struct ht_reader *text;
    char *line; /* what is left of it */
    struct ht_traffic *traffic;
    FILE *file;       /* of the machine, being read */
    int *members;     /* of the group being read */
    size_t *group_of; /* by rank: the last group that listed it, from 1 */
    int64_t member_total;
};

static int parse_rank(const struct parser *parser, const char *word, const char *what, int least,
                      int *rank)
{
    int64_t value;

    HT_TRY(
        ht_field_parse(parser->text, word, what, least, parser->traffic->rank_count - 1, &value));
    *rank = (int)value;
    return HIERTOPO_SUCCESS;
}

static char *next_word(struct parser *parser)
{
    return ht_next_word(&parser->line, HT_BLANKS);
}

static int next_amount(struct parser *parser, const char *what, int64_t *value)
{
    return ht_field_next(parser->text, &parser->line, what, 0, INT64_MAX, value);
}

/* FIRST[-LAST[:STRIDE]] */
static int parse_range(const struct parser *parser, char *word, struct range *range)
{
    HT_TRY(parse_rank(parser, strsep(&word, "-"), "a rank", 0, &range->first));

    int last = range->first;
    range->stride = 1;
    if (word)
        HT_TRY(parse_rank(parser, strsep(&word, ":"), "a range's end", range->first, &last));
    if (word)
        HT_TRY(parse_rank(parser, word, "a range's stride", 1, &range->stride));
    range->count = (last - range->first) / range->stride + 1;
    return HIERTOPO_SUCCESS;
}

static int parse_send(struct parser *parser)
{
    struct ht_volume volume;
    struct range to;
    int source;

    HT_TRY(parse_rank(parser, next_word(parser), "the sender", 0, &source));
    HT_TRY(parse_range(parser, next_word(parser), &to));
    HT_TRY(next_amount(parser, "the number of bytes", &volume.bytes));
    HT_TRY(next_amount(parser, "the number of messages", &volume.messages));
    return ht_traffic_add_flow(parser->traffic,
                               (struct ht_flow){source, to.first, to.stride, to.count, volume});
}

static int parse_group(struct parser *parser)
{
    size_t group = parser->traffic->run.group_count + 1;
    struct range range;
    int size = 0;

    for (char *word; (word = next_word(parser)) || size == 0;) {
        HT_TRY(parse_range(parser, word, &range));
        for (int i = 0; i < range.count; i++) {
            int rank = range.first + i * range.stride;

            if (parser->group_of[rank] == group)
                return ht_reader_fail(parser->text, "the group has rank %d twice", rank);
            parser->group_of[rank] = group;
            parser->members[size++] = rank;
        }
    }
    if ((parser->member_total += size) > MAX_MEMBERS)
        return ht_reader_fail(parser->text, "the groups have more than %d members in all",
                              MAX_MEMBERS);
    return ht_traffic_add_group(parser->traffic, size, parser->members);
}

static int parse_collective(struct parser *parser, int row)
{
    const struct ht_traffic *traffic = parser->traffic;
    struct ht_collective collective = {.kind = kinds[row].kind};
    int64_t root = 0;

    if (traffic->run.group_count == 0)
        return ht_reader_fail(parser->text, "%s comes before any group", kinds[row].name);
    if (kinds[row].has_root)
        HT_TRY(ht_field_next(parser->text, &parser->line, "the root", 0,
                             traffic->run.groups[traffic->run.group_count - 1].size - 1, &root));
    collective.root = (int)root;
    HT_TRY(next_amount(parser, "the number of bytes", &collective.bytes));
    HT_TRY(ht_field_next(parser->text, &parser->line, "the number of calls", 1, INT64_MAX,
                         &collective.calls));
    return ht_traffic_add_collective(parser->traffic, collective);
}

static int parse_time(struct parser *parser)
{
    struct ht_rank_time time;

    HT_TRY(parse_rank(parser, next_word(parser), "the rank", 0, &time.rank));
    HT_TRY(next_amount(parser, "the time in MPI", &time.in_mpi));
    HT_TRY(next_amount(parser, "the time in all", &time.in_all));
    return ht_traffic_add_time(parser->traffic, time);
}

static int parse_bcast_tree(struct parser *parser)
{
    const char *tree = next_word(parser);

    parser->traffic->bcast_doubles = tree && strcmp(tree, "doubling") == 0;
    if (!parser->traffic->bcast_doubles && !(tree && strcmp(tree, "halving") == 0))
        return ht_reader_fail(parser->text, "bcast_tree is 'halving' or 'doubling'");
    return HIERTOPO_SUCCESS;
}

static int parse_file(struct parser *parser)
{
    const char *name = next_word(parser);

    if (!name)
        return ht_reader_fail(parser->text, "the file's name is missing");
    return ht_file_set_add(&parser->traffic->machine, name, &parser->file);
}

static int parse_line(struct parser *parser)
{
    const char *keyword = next_word(parser);
    int row;

    if (strcmp(keyword, "send") == 0)
        HT_TRY(parse_send(parser));
    else if (strcmp(keyword, "group") == 0)
        HT_TRY(parse_group(parser));
    else if (strcmp(keyword, "time") == 0)
        HT_TRY(parse_time(parser));
    else if (strcmp(keyword, "file") == 0)
        HT_TRY(parse_file(parser));
    else if (strcmp(keyword, "bcast_tree") == 0)
        HT_TRY(parse_bcast_tree(parser));
    else if ((row = ht_find_name(keyword, HT_TABLE(kinds))) >= 0)
        HT_TRY(parse_collective(parser, row));
    else
        return ht_reader_fail(parser->text, "no line of a recording starts with '%.40s'", keyword);
    return ht_fields_end(parser->text, &parser->line);
}

static int parse_rank_count(struct parser *parser)
{
    const char *keyword = parser->line ? next_word(parser) : "";
    int64_t count;

    if (strcmp(keyword, "ranks") != 0)
        return ht_reader_fail(parser->text, "a recording of version 2 starts with 'ranks N'");
    HT_TRY(
        ht_field_next(parser->text, &parser->line, "the number of ranks", 1, HT_MAX_RANKS, &count));
    HT_TRY(ht_check_rank_count(parser->text, count));
    parser->traffic->rank_count = (int)count;
    return ht_fields_end(parser->text, &parser->line);
}

/* Comes first, since a cut may leave half a line, about which any other message would mislead. */
static int check_end(const struct ht_reader *text)
{
    const char *last = "";

    for (const char *line = ht_peek_content(text->rest, HT_BLANKS); line;
         line = ht_peek_next(line, HT_BLANKS))
        last = line;
    if (strncmp(last, "end", 3) != 0 || !strchr(HT_BLANKS HT_COMMENT_MARKS, last[3]))
        return ht_reader_fail(
            text,
            "this recording has version 2 but lacks its last line, 'end': the file is cut short");
    return HIERTOPO_SUCCESS;
}

/* Passes on the lines of an embedded file, which has comments of its own. */
static bool next_line(struct parser *parser)
{
    while ((parser->line = ht_reader_line(parser->text))) {
        if (*parser->line == '|' && parser->file) {
            fprintf(parser->file, "%s\n", parser->line + 1);
            continue;
        }
        parser->line[strcspn(parser->line, HT_COMMENT_MARKS)] = '\0';
        if (*parser->line)
            return strcmp(ht_trim(parser->line), "end") != 0;
    }
    return false;
}

int ht_recording_version(const char *text)
{
    const char *content = ht_peek_content(text, HT_BLANKS);
    const char *mark =
        memmem(text, content ? (size_t)(content - text) : strlen(text), MARK, strlen(MARK));
    long version = mark ? strtol(mark + strlen(MARK), NULL, 10) : 0;

    return !mark ? -1 : version > 0 && version < INT_MAX ? (int)version : 0;
}

static int parse_version(struct ht_reader *text)
{
    int64_t version;
    char *line;

    while (!(line = strstr(ht_reader_line(text), MARK)))
        continue;
    line += strlen(MARK);
    HT_TRY(ht_field_next(text, &line, "the recording's version", 1, INT_MAX, &version));
    if (version > LATEST_VERSION)
        return ht_reader_fail(text,
                              "this recording has version %" PRId64 ", and this hiertopo reads "
                              "only up to version %d; use a newer one",
                              version, LATEST_VERSION);
    return HIERTOPO_SUCCESS;
}

static int parse(struct parser *parser)
{
    HT_TRY(parse_version(parser->text));
    HT_TRY(check_end(parser->text));
    next_line(parser);
    HT_TRY(parse_rank_count(parser));
    HT_TRY(HT_ALLOC(parser->members, parser->traffic->rank_count));
    HT_TRY(HT_ALLOC(parser->group_of, parser->traffic->rank_count));
    while (next_line(parser))
        HT_TRY(parse_line(parser));
    if (ht_reader_content(parser->text, HT_COMMENT_MARKS))
        return ht_reader_fail(parser->text, "the recording goes on after its end");
    return ht_file_set_finish(&parser->traffic->machine);
}

int ht_recording_parse(struct ht_source *source)
{
    struct parser parser = {.text = source->text, .traffic = source->traffic};
    int status = parse(&parser);

    free(parser.members);
    free(parser.group_of);
    return status;
}
