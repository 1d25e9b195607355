/* A named pattern of traffic, such as grid:36x32, as plain data and as text. */
#ifndef HT_TRAFFIC_PATTERN_H
#define HT_TRAFFIC_PATTERN_H

#include <stdbool.h>
#include <stdint.h>

#define HT_MAX_AXES 8
#define HT_MAX_DIAGONALS 16

enum ht_pattern_kind {
    HT_NO_PATTERN,
    HT_PATTERN_GRID, /* a torus is one whose axes all wrap */
    HT_PATTERN_PENCILS,
    HT_PATTERN_PARALLEL
};

/* What an axis of `parallel:` divides. */
enum ht_parallelism {
    HT_NO_PARALLELISM,
    HT_TENSOR_PARALLEL,
    HT_CONTEXT_PARALLEL,
    HT_EXPERT_PARALLEL,
    HT_DATA_PARALLEL,
    HT_PIPELINE_PARALLEL,
    HT_PARALLELISMS
};

extern const struct ht_parallelism_row {
    const char *name; /* "tp" */
    const char *word; /* "tensor" */
    double weight;    /* by default */
} ht_parallelisms[HT_PARALLELISMS];

struct ht_pattern_axis {
    int size;      /* 0 until it is filled in */
    double weight; /* what a rank sends to each neighbour, round its ring, or into an all-to-all */
    bool wraps;
    bool is_all_to_all; /* each line exchanges directly, not between neighbours or round a ring */
    enum ht_parallelism parallelism;
};

/* To the neighbour that is -1, 0 or 1 away on each axis, and to the opposite one. */
struct ht_offset {
    int along[HT_MAX_AXES];
    double weight;
};

struct ht_pattern {
    enum ht_pattern_kind kind;
    int axis_count;
    struct ht_pattern_axis axes[HT_MAX_AXES]; /* as written */

    /* Of a grid: the weight of all diagonals across two axes and across three, and single ones. */
    double all_diagonals[2];
    int diagonal_count;
    struct ht_offset diagonals[HT_MAX_DIAGONALS];
};

/* Whether a name that is no file's was meant as a pattern, if only a mistyped one. */
bool ht_looks_like_pattern(const char *name);
int ht_pattern_parse(const char *text, struct ht_pattern *pattern);

struct ht_pattern_text {
    char text[1024];
};

/* What parses to the same pattern, without the defaults. */
struct ht_pattern_text ht_pattern_text(const struct ht_pattern *pattern);

/* The product of the sizes: 0 while one of them is. */
int ht_pattern_ranks(const struct ht_pattern *pattern);

/* The largest of all its weights. */
double ht_pattern_heaviest(const struct ht_pattern *pattern);

/* How far apart the ranks of two neighbours on that axis are. */
int ht_pattern_stride(const struct ht_pattern *pattern, int axis);

static inline bool ht_is_all_to_all_by_default(enum ht_pattern_kind kind,
                                               enum ht_parallelism parallelism)
{
    return kind == HT_PATTERN_PENCILS || parallelism == HT_EXPERT_PARALLEL;
}

/* The axis of that kind, or -1. */
int ht_pattern_find_axis(const struct ht_pattern *pattern, enum ht_parallelism parallelism);

#endif
