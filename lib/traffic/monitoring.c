/* What Open MPI's monitoring component writes, one file for each rank. */
#include "base/words.h"
#include "traffic/fields.h"
#include "traffic/parsers.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define WORLD "MPI_COMM_WORLD"

struct monitoring {
    int world_size; /* 0 until a file lists the world's ranks */
    int named;      /* one more than the highest rank in any line */
    int files;      /* how many listed the world's ranks */
    struct ht_source *source;
};

/* KIND FROM TO "N bytes" "N msgs sent" ... */
static int parse_pair(struct monitoring *run, const struct ht_reader *text, char *line,
                      bool is_received)
{
    struct ht_amount amount = {0};
    int64_t ends[2];

    for (int i = 0; i < 2; i++) {
        int limit = run->world_size ? run->world_size : HT_MAX_RANKS;

        HT_TRY(ht_field_next(text, &line, "a rank", 0, limit - 1, &ends[i]));
        if (ends[i] >= run->named)
            run->named = (int)ends[i] + 1;
    }
    HT_TRY(ht_field_next(text, &line, "the number of bytes", 0, INT64_MAX, &amount.whole));

    const char *unit = ht_next_word(&line, HT_BLANKS);
    if (!unit || strcmp(unit, "bytes") != 0)
        return ht_reader_fail(text, "the word 'bytes' is missing; was the file cut short?");

    const char *messages = ht_next_word(&line, HT_BLANKS);
    if (messages)
        HT_TRY(ht_field_parse(text, messages, "the number of messages", 0, INT64_MAX,
                              &amount.messages));
    return ht_amount_add(run->source, (int)ends[is_received], (int)ends[!is_received], amount);
}

/* D NAME "procs: LIST" */
static int parse_communicator(struct monitoring *run, const struct ht_reader *text, char *line)
{
    const char *name = ht_next_word(&line, HT_BLANKS);
    const char *label = ht_next_word(&line, HT_BLANKS);
    int size = 0;

    if (!label || strcmp(name, WORLD) != 0 || strcmp(label, "procs:") != 0)
        return HIERTOPO_SUCCESS;
    while (size < HT_MAX_RANKS && ht_next_word(&line, "," HT_BLANKS))
        size++;
    if (size < run->named || (run->world_size && size != run->world_size))
        return ht_reader_fail(text, WORLD " has %d ranks here, but %d before: are two runs mixed?",
                              size, run->world_size ? run->world_size : run->named);
    run->world_size = size;
    run->files++;
    return HIERTOPO_SUCCESS;
}

static int parse_file(struct monitoring *run, struct ht_reader *text)
{
    /* Sends by the program and inside collectives, and what one-sided calls put and get. */
    static const char *const counted[] = {"E", "I", "S", "R"};
    /* Other views of the collectives, which I has counted already. */
    static const char *const passed_over[] = {"C", "O2A", "A2O", "A2A"};

    for (char *line; (line = ht_reader_content(text, "#"));) {
        const char *kind = ht_next_word(&line, HT_BLANKS);

        if (ht_find_name(kind, HT_TABLE(counted)) >= 0)
            HT_TRY(parse_pair(run, text, line, *kind == 'R'));
        else if (strcmp(kind, "D") == 0)
            HT_TRY(parse_communicator(run, text, line));
        else if (ht_find_name(kind, HT_TABLE(passed_over)) < 0)
            return ht_reader_fail(text, "no line of Open MPI's monitoring starts with '%.40s'",
                                  kind);
    }
    return HIERTOPO_SUCCESS;
}

static int ranks_known(const struct monitoring *run)
{
    return run->world_size ? run->world_size : run->named;
}

static int parse_joined_files(struct monitoring *run, struct ht_reader *text)
{
    HT_TRY(parse_file(run, text));
    if (run->files != run->world_size)
        return ht_fail(HIERTOPO_ERR_FILE,
                       "%s holds %d of the files of %d ranks; name the set PREFIX.RANK.prof",
                       text->name, run->files, run->world_size);
    if (ranks_known(run) == 0)
        return ht_fail(HIERTOPO_ERR_FILE, "%s names no rank", text->name);
    return ht_check_rank_count(text, ranks_known(run));
}

static int read_file(struct monitoring *run, const char *path, int rank)
{
    struct ht_reader text;

    int status = ht_reader_open(&text, path);
    if (status == HIERTOPO_SUCCESS)
        status = parse_file(run, &text);
    else if (rank > 0)
        ht_set_error("%s; the run had %d ranks", hiertopo_last_error(), ranks_known(run));
    ht_reader_close(&text);
    if (status == HIERTOPO_SUCCESS && run->world_size && run->files <= rank)
        return ht_fail(HIERTOPO_ERR_FILE, "%s ends before its line for " WORLD, path);
    return status;
}

/* Files past the world's size are left over from an earlier, larger run. */
static int read_files(struct monitoring *run, const char *prefix)
{
    for (int rank = 0;; rank++) {
        char path[PATH_MAX + 32];

        snprintf(path, sizeof path, "%s.%d.prof", prefix, rank);
        if (rank > 0 && rank >= ranks_known(run) && (run->world_size || access(path, F_OK) != 0))
            return HIERTOPO_SUCCESS;
        HT_TRY(read_file(run, path, rank));
        if (run->named <= rank)
            run->named = rank + 1;
    }
}

static int finish(const struct monitoring *run, int status)
{
    run->source->traffic->rank_count = ranks_known(run);
    run->source->traffic->in_bytes = true;
    return status;
}

int ht_monitoring_parse(struct ht_source *source)
{
    struct monitoring run = {.source = source};

    return finish(&run, parse_joined_files(&run, source->text));
}

int ht_monitoring_read(const char *prefix, struct ht_source *source)
{
    struct monitoring run = {.source = source};

    return finish(&run, read_files(&run, prefix));
}
