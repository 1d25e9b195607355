/* Reads recordings from version 2 on. Version 3 has more kinds of line, and adds a last field to
 * some. */
#include "traffic/recording.h"

#include "base/alloc.h"
#include "base/words.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"
#include "traffic/recording_lines.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* A few bytes can name millions of members, so the file's size is no bound on their memory. */
#define MAX_MEMBERS (1 << 26)

struct parser {
    struct ht_reader *text;
    char *line; /* what is left of it */
    struct ht_traffic *traffic;
    FILE *file;       /* of the machine, being read */
    int *members;     /* of the group being read */
    size_t *group_of; /* by rank: the last group that listed it, from 1 */
    size_t group_count;
    int64_t member_total;
    int64_t version;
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

static int next_since_3(struct parser *parser, const char *what, int64_t *value)
{
    *value = 0;
    return parser->version < 3 ? HIERTOPO_SUCCESS : next_amount(parser, what, value);
}

static int next_name(struct parser *parser, const char *what, char name[HT_NAME_SIZE])
{
    const char *word = next_word(parser);

    if (!word || snprintf(name, HT_NAME_SIZE, "%s", word) >= HT_NAME_SIZE)
        return ht_reader_fail(parser->text, "%s is missing or too long", what);
    return HIERTOPO_SUCCESS;
}

static struct ht_phase *open_phase(const struct parser *parser)
{
    return &parser->traffic->phases[parser->traffic->open_phase];
}

/* FIRST[-LAST[:STRIDE]] */
static int parse_range(const struct parser *parser, char *word, struct ht_rank_range *range)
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
    struct ht_rank_range to;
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
    const size_t group = ++parser->group_count;
    struct ht_rank_range range;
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

static int parse_collective(struct parser *parser, const char *keyword)
{
    const struct ht_phase *phase = open_phase(parser);
    const bool is_immediate = *keyword == 'i';
    const int kind = ht_find_name(keyword + is_immediate, HT_TABLE(ht_collectives));
    struct ht_collective collective = {.kind = (enum ht_collective_kind)kind,
                                       .is_immediate = is_immediate};
    int64_t root = 0;

    if (kind < 0)
        return ht_reader_fail(parser->text, "no line of a recording starts with '%.40s'", keyword);
    if (phase->group_count == 0)
        return ht_reader_fail(parser->text, "%s comes before any group", keyword);
    if (ht_collectives[kind].has_root)
        HT_TRY(ht_field_next(parser->text, &parser->line, "the root", 0,
                             phase->groups[phase->group_count - 1].size - 1, &root));
    collective.root = (int)root;
    HT_TRY(next_amount(parser, "the number of bytes", &collective.bytes));
    HT_TRY(ht_field_next(parser->text, &parser->line, "the number of calls", 1, INT64_MAX,
                         &collective.calls));
    HT_TRY(next_since_3(parser, "the time", &collective.time));
    return ht_traffic_add_collective(parser->traffic, collective);
}

static int parse_time(struct parser *parser)
{
    struct ht_rank_time time;

    HT_TRY(parse_rank(parser, next_word(parser), "the rank", 0, &time.rank));
    HT_TRY(next_amount(parser, "the time in MPI", &time.in_mpi));
    HT_TRY(next_amount(parser, "the time in all", &time.in_all));
    HT_TRY(next_since_3(parser, "the time in MPI-IO", &time.in_io));
    return ht_traffic_add_time(parser->traffic, time);
}

static int parse_phase(struct parser *parser)
{
    int64_t number;

    HT_TRY(ht_field_next(parser->text, &parser->line, "the phase", 0, HT_MAX_PHASES - 1, &number));

    const char *mark = next_word(parser);
    if (mark && strcmp(mark, "marked") != 0)
        return ht_reader_fail(parser->text, "only 'marked' may follow a phase's number");
    ht_traffic_open_phase(parser->traffic, (int)number)->is_marked |= mark != NULL;
    return HIERTOPO_SUCCESS;
}

static int parse_call(struct parser *parser)
{
    struct ht_call_total total;

    HT_TRY(next_name(parser, "the function's name", total.name));
    HT_TRY(next_amount(parser, "the number of bytes", &total.bytes));
    HT_TRY(next_amount(parser, "the number of calls", &total.calls));
    HT_TRY(next_amount(parser, "the time", &total.time));
    return ht_traffic_add_calls(parser->traffic, &total);
}

static int parse_sizes(struct parser *parser)
{
    int64_t size;

    HT_TRY(ht_field_next(parser->text, &parser->line, "the class of sizes", 0, HT_SIZE_CLASSES - 1,
                         &size));

    struct ht_volume *volume = &open_phase(parser)->sizes[size];
    HT_TRY(next_amount(parser, "the number of bytes", &volume->bytes));
    return next_amount(parser, "the number of messages", &volume->messages);
}

static int parse_process(struct parser *parser)
{
    struct ht_process_facts process;
    int64_t threads;

    HT_TRY(parse_rank(parser, next_word(parser), "the rank", 0, &process.rank));
    HT_TRY(parse_rank(parser, next_word(parser), "the launcher's rank", 0, &process.launched));
    HT_TRY(
        ht_field_next(parser->text, &parser->line, "the number of threads", 0, INT_MAX, &threads));
    HT_TRY(next_amount(parser, "the processor time", &process.cpu_time));
    process.threads = (int)threads;
    return ht_traffic_add_process(parser->traffic, process);
}

static int parse_program(struct parser *parser)
{
    struct ht_identity *identity = &parser->traffic->identity;
    char hash[HT_NAME_SIZE];
    char *end;

    HT_TRY(next_name(parser, "the program's name", identity->program));
    HT_TRY(next_name(parser, "the hash of its arguments", hash));
    identity->arguments = strtoull(hash, &end, 16);
    return *end ? ht_reader_fail(parser->text, "'%s' is no hexadecimal number", hash)
                : HIERTOPO_SUCCESS;
}

static int parse_mpi(struct parser *parser)
{
    char *name = parser->traffic->identity.mpi;

    *name = '\0';
    for (const char *word; (word = next_word(parser));)
        snprintf(name + strlen(name), HT_NAME_SIZE - strlen(name), "%s%s", *name ? " " : "", word);
    return HIERTOPO_SUCCESS;
}

static int parse_collectives(struct parser *parser)
{
    const char *whose = next_word(parser);

    parser->traffic->identity.has_our_collectives = true;
    if (!whose || strcmp(whose, "hiertopo") != 0)
        return ht_reader_fail(parser->text, "only 'hiertopo' may follow 'collectives'");
    return HIERTOPO_SUCCESS;
}

static int parse_snapshot(struct parser *parser)
{
    parser->traffic->identity.is_snapshot = true;
    return HIERTOPO_SUCCESS;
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
    static const struct {
        const char *name;
        int (*parse)(struct parser *);
    } lines[] = {
        {"send", parse_send},
        {"group", parse_group},
        {"time", parse_time},
        {"phase", parse_phase},
        {"process", parse_process},
        {"call", parse_call},
        {"sizes", parse_sizes},
        {"file", parse_file},
        {"program", parse_program},
        {"mpi", parse_mpi},
        {"collectives", parse_collectives},
        {"bcast_tree", parse_bcast_tree},
        {"snapshot", parse_snapshot},
    };
    const char *keyword = next_word(parser);
    const int row = ht_find_name(keyword, HT_TABLE(lines));

    HT_TRY(row >= 0 ? lines[row].parse(parser) : parse_collective(parser, keyword));
    return ht_fields_end(parser->text, &parser->line);
}

static int parse_rank_count(struct parser *parser)
{
    const char *keyword = parser->line ? next_word(parser) : "";
    int64_t count;

    if (strcmp(keyword, "ranks") != 0)
        return ht_reader_fail(parser->text,
                              "a recording of version %" PRId64 " starts with 'ranks N'",
                              parser->version);
    HT_TRY(
        ht_field_next(parser->text, &parser->line, "the number of ranks", 1, HT_MAX_RANKS, &count));
    HT_TRY(ht_check_rank_count(parser->text, count));
    parser->traffic->rank_count = (int)count;
    return ht_fields_end(parser->text, &parser->line);
}

/* Comes first, since a cut may leave half a line, about which any other message would mislead. */
static int check_end(const struct ht_reader *text, int64_t version)
{
    const char *last = "";

    for (const char *line = ht_peek_content(text->rest, HT_BLANKS); line;
         line = ht_peek_next(line, HT_BLANKS))
        last = line;
    if (strncmp(last, "end", 3) != 0 || !strchr(HT_BLANKS HT_COMMENT_MARKS, last[3]))
        return ht_reader_fail(text,
                              "this recording has version %" PRId64
                              " but lacks its last line, 'end': the file is cut short",
                              version);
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
    const char *mark = memmem(text, content ? (size_t)(content - text) : strlen(text),
                              HT_RECORDING_MARK, strlen(HT_RECORDING_MARK));
    long version = mark ? strtol(mark + strlen(HT_RECORDING_MARK), NULL, 10) : 0;

    return !mark ? -1 : version > 0 && version < INT_MAX ? (int)version : 0;
}

static int parse_version(struct ht_reader *text, int64_t *version)
{
    char *line;

    while (!(line = strstr(ht_reader_line(text), HT_RECORDING_MARK)))
        continue;
    line += strlen(HT_RECORDING_MARK);
    HT_TRY(ht_field_next(text, &line, "the recording's version", 1, INT_MAX, version));
    if (*version > HT_RECORDING_VERSION)
        return ht_reader_fail(text,
                              "this recording has version %" PRId64 ", and this hiertopo reads "
                              "only up to version %d; use a newer one",
                              *version, HT_RECORDING_VERSION);
    return HIERTOPO_SUCCESS;
}

static int parse(struct parser *parser)
{
    HT_TRY(parse_version(parser->text, &parser->version));
    HT_TRY(check_end(parser->text, parser->version));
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
