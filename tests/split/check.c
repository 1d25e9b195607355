#include "cases.h"
#include "nodes.h"
#include "support/support.h"

#include "base/alloc.h"

#include <string.h>

const char *placement_text(const char *ranks)
{
    static char text[8192];
    int next_cpu[UCHAR_MAX + 1] = {0};
    char *end = text;

    assert_true(strlen(ranks) < sizeof text / 8);
    for (const char *at = ranks; *at; at++) {
        if (!strchr(ranks, ' '))
            end += sprintf(end, "%c %d\n", *at, next_cpu[(unsigned char)*at]++);
        else
            end += sprintf(end, "%c", *at == ';' ? '\n' : *at);
    }
    return text;
}

const char *network_path(const struct split_case *row)
{
    return row->network ? scratch_file("network.conf", row->network) : "";
}

struct ht_verdict expected_verdict(const struct split_case *row, int rank)
{
    char group = row->groups[rank];

    if (group == '.' || group == '-')
        return (struct ht_verdict){HIERTOPO_NONE, group == '.' ? HT_WHY_LEFT_OUT : row->why};
    return (struct ht_verdict){(int)(strchr(row->groups, group) - row->groups), HT_WHY_GROUPED};
}

void read_placement(const char *node, const char *ranks, struct ht_placement *placement)
{
    const char *text = placement_text(ranks);
    struct ht_reader reader;

    assert_success(ht_reader_open_text(&reader, "job", text, strlen(text)));
    assert_success(ht_placement_parse(&reader, node_named(node), true, placement));
}

void check_without_mpi(const struct split_case *row)
{
    struct ht_placement placement;
    struct ht_verdict *verdicts;
    struct ht_options options;
    struct ht_hint hint;
    struct ht_job job;

    assert_success(ht_options_resolve(NULL, &options));
    assert_success(ht_hint_parse(row->hint, &hint));
    read_placement(row->node, row->ranks, &placement);
    assert_int_equal(placement.size, strlen(row->groups));
    assert_success(ht_placement_job(&placement, network_path(row), &job));
    assert_success(HT_ALLOC(verdicts, job.size));
    for (int rank = 0; rank < job.size; rank++)
        verdicts[rank].why = row->groups[rank] == '.' ? HT_WHY_LEFT_OUT : 0;

    assert_success(ht_group_placement(&hint, &placement, &job, &options, verdicts));
    for (int rank = 0; rank < job.size; rank++) {
        struct ht_verdict expected = expected_verdict(row, rank);
        if (verdicts[rank].color != expected.color || verdicts[rank].why != expected.why)
            fail_msg("%s on %s, %s: rank %d has color %d (%s), expected the groups %s", row->hint,
                     row->node, row->ranks, rank, verdicts[rank].color,
                     ht_why_text(verdicts[rank].why), row->groups);
    }
    free(verdicts);
    ht_job_free(&job);
    ht_placement_free(&placement);
}
