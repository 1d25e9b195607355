#include "machine/network/coordinates.h"

#include "base/alloc.h"
#include "base/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define NAME_SIZE 64

enum {
    RANK,
    GROUP,
    SWITCH,
    PORT,
    FIELD_COUNT
};

/* What is known of one world rank. */
struct entry {
    bool is_wanted;
    long line; /* 0 until it is read */
    int leaf;
};

bool ht_is_coordinates_line(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits > 0 && text[digits + strspn(text + digits, " \t")] == ':';
}

static int parse_line(const struct ht_reader *reader, char *line, int64_t fields[FIELD_COUNT])
{
    if (strchr(line, '#'))
        return ht_reader_fail(reader, "in a coordinates file only the first line is a comment");
    if (!ht_is_coordinates_line(line))
        return ht_reader_fail(reader, "expected RANK: GROUP SWITCH PORT, not \"%.80s\"", line);

    *strchr(line, ':') = ' ';
    for (int i = 0; i <= FIELD_COUNT; i++) {
        const char *word = ht_next_word(&line, HT_BLANKS);

        if ((word != NULL) != (i < FIELD_COUNT))
            return ht_reader_fail(reader, "a rank needs exactly three numbers: GROUP SWITCH PORT");
        if (word && !ht_parse_integer(word, INT_MIN, INT_MAX, &fields[i]))
            return ht_reader_fail(reader, "\"%.80s\" is not a 32-bit integer", word);
    }
    return HIERTOPO_SUCCESS;
}

/* Switch numbers repeat across groups, so the group is part of a switch's name. */
static int add_leaf(const int64_t fields[FIELD_COUNT], struct ht_wiring *wiring, int *leaf)
{
    char name[NAME_SIZE];
    int length = snprintf(name, sizeof name, "group%" PRId64, fields[GROUP]);
    int group;

    int status = ht_wiring_switch(wiring, 1, name, &group);
    snprintf(name + length, sizeof name - (size_t)length, "-switch%" PRId64, fields[SWITCH]);
    if (status == HIERTOPO_SUCCESS)
        status = ht_wiring_switch(wiring, 0, name, leaf);
    return status == HIERTOPO_SUCCESS ? ht_wiring_link(wiring, group, *leaf) : status;
}

static int read_entries(struct ht_reader *reader, struct entry entries[], int64_t count, int wanted,
                        struct ht_wiring *wiring)
{
    for (char *line; wanted > 0 && (line = ht_reader_content(reader, ""));) {
        int64_t fields[FIELD_COUNT];

        int status = parse_line(reader, line, fields);
        if (status != HIERTOPO_SUCCESS)
            return status;
        if (fields[RANK] >= count)
            continue;

        struct entry *entry = &entries[fields[RANK]];
        if (entry->line)
            return ht_reader_fail(reader, "rank %d is already on line %ld", (int)fields[RANK],
                                  entry->line);
        entry->line = reader->line;
        wanted -= entry->is_wanted;
        status = add_leaf(fields, wiring, &entry->leaf);
        if (status != HIERTOPO_SUCCESS)
            return status;
    }
    return HIERTOPO_SUCCESS;
}

static int count_world(const struct ht_reader *reader, const struct ht_fabric_query *query,
                       int64_t *count)
{
    *count = 0;
    for (int process = 0; process < query->size; process++) {
        int rank = query->world_ranks[process];

        if (rank < 0)
            return ht_fail(HIERTOPO_ERR_FILE, "%s goes by MPI_COMM_WORLD, which rank %d is not in",
                           reader->name, process);
        *count = rank < *count ? *count : (int64_t)rank + 1;
    }
    return HIERTOPO_SUCCESS;
}

int ht_coordinates_read(struct ht_reader *reader, const struct ht_fabric_query *query,
                        struct ht_wiring *wiring, struct ht_fabric *fabric)
{
    const char *skipped = ht_reader_line(reader);
    struct entry *entries = NULL;
    int64_t count;
    int wanted = 0;

    int status = count_world(reader, query, &count);
    if (status == HIERTOPO_SUCCESS)
        status = HT_ALLOC(entries, count);
    for (int process = 0; status == HIERTOPO_SUCCESS && process < query->size; process++) {
        wanted += !entries[query->world_ranks[process]].is_wanted;
        entries[query->world_ranks[process]].is_wanted = true;
    }
    if (status == HIERTOPO_SUCCESS)
        status = read_entries(reader, entries, count, wanted, wiring);
    if (status == HIERTOPO_SUCCESS)
        status = ht_wiring_rows(wiring, query->size, query->size, 0, fabric);

    for (int process = 0; status == HIERTOPO_SUCCESS && process < query->size; process++) {
        int rank = query->world_ranks[process];

        fabric->row_of[process] = process;
        wiring->leaves[process] = entries[rank].leaf;
        if (!entries[rank].line)
            status = ht_reader_fail(reader, "the file ends with no line for rank %d%s", rank,
                                    skipped && ht_is_coordinates_line(skipped)
                                        ? "; the first line is always skipped, as in MPICH"
                                        : "");
    }
    free(entries);
    return status;
}
