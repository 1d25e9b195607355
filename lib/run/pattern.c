#include "run/pattern.h"

#include "map/graph_file.h"
#include "plan/pattern/truth.h"
#include "run/record/target.h"
#include "traffic/pattern_fit.h"

#include <sys/stat.h>

/* The job's end waits for the check, which takes a few seconds for a file of this size. */
#define MOST_BYTES (32 << 20)

static struct ht_pattern pattern;

/* No rank has held the whole traffic, so it comes from the file. */
static int check(struct ht_pattern_check *result)
{
    hiertopo_graph *graph;
    const char *path;
    struct stat file;

    HT_TRY(ht_target_for_reading(&path));
    if (stat(path, &file) == 0 && file.st_size > MOST_BYTES)
        return ht_fail(HIERTOPO_ERR_LIMIT,
                       "so large a recording would hold up the job; `hiertopo report %s` names "
                       "the true one",
                       path);
    HT_TRY(ht_graph_read(path, HT_INPUT_AUTO, false, &graph));

    const int status = ht_pattern_check(&pattern, graph, result);
    hiertopo_graph_free(graph);
    return status;
}

static void say_whether_true(const struct ht_measurement *run)
{
    struct ht_pattern_check result;

    if (run->cut > 0)
        return;
    if (check(&result) == HIERTOPO_SUCCESS)
        ht_say("%s", ht_truth_text(&result).text);
    else
        ht_warn("the pattern is not checked: %s", hiertopo_last_error());
}

/* One for another number of ranks is checked too, since the answer names the true one. */
void ht_check_pattern_at_end(const char *traffic, int ranks, struct ht_recorder *recorder)
{
    if (!ht_names_pattern(traffic) || ht_pattern_parse(traffic, &pattern) != HIERTOPO_SUCCESS)
        return;
    (void)ht_pattern_fit(&pattern, ranks);
    recorder->written = say_whether_true;
}
