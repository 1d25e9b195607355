#include "placed.h"

#include <inttypes.h>
#include <string.h>

int parse_placement(const char *node, const char *text, struct ht_placement *placement)
{
    struct ht_reader reader;

    assert_success(ht_reader_open_text(&reader, "job", text, strlen(text)));
    return ht_placement_parse(&reader, node, false, placement);
}

hiertopo_slots *slots_of(const char *node, const char *text)
{
    struct ht_placement placement;
    struct ht_options options;
    struct ht_job job;
    hiertopo_slots *slots;

    assert_success(ht_options_resolve(NULL, &options));
    assert_success(parse_placement(node, text, &placement));
    assert_success(ht_placement_job(&placement, "", &job));
    assert_success(ht_job_slots(&job, &options, &slots));
    ht_job_free(&job);
    ht_placement_free(&placement);
    return slots;
}

const char *levels_of(const char *node, const char *text)
{
    static char levels[256];
    hiertopo_slots *slots = slots_of(node, text);
    FILE *file = fmemopen(levels, sizeof levels, "w");

    assert_non_null(file);
    *levels = '\0';
    for (int level = 0; level < slots->level_count; level++)
        fprintf(file, "%s%s %d %" PRId64, level ? ", " : "", slots->names[level],
                slots->group_counts[level], slots->costs[level]);
    fclose(file);
    hiertopo_slots_free(slots);
    return levels;
}
