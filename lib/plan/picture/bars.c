#include "plan/picture/bars.h"

#include "base/alloc.h"
#include "map/cost.h"

#include <math.h>

#define HEADING 26
#define BAR_HEIGHT 40
#define STRIP_HEIGHT (BAR_HEIGHT + 10)
#define FOOTER 28
#define LONGEST_NAME 40

/* One order's links. A pixel of a strip shows the busiest of those that fall on it. */
struct chart {
    struct ht_loads loads;
    struct ht_score score;
    double scale;
    bool has_seconds; /* a pattern has none */
};

static int strip_count(const struct ht_links *links)
{
    return links->tier_count + (links->link_count > links->tree_link_count);
}

int ht_bars_height(const hiertopo_slots *slots)
{
    return slots->links ? HEADING + strip_count(slots->links) * STRIP_HEIGHT + FOOTER : 0;
}

/* A link of the tree stands under the matrix's columns of its ranks. */
static int left_edge(const struct ht_links *links, const struct ht_tier *strip, int index)
{
    if (index == strip->link_count || strip->first_link == links->tree_link_count)
        return (int)((int64_t)HT_PICTURE_SIDE * index / strip->link_count);
    return (int)((int64_t)HT_PICTURE_SIDE * links->tree_links[strip->first_link + index].start /
                 links->slot_count);
}

static void draw_strip(const struct chart *chart, const struct ht_tier *strip, double most,
                       int bottom, FILE *file)
{
    const struct ht_links *links = chart->loads.links;
    double seconds = 0;

    for (int i = 0; i < strip->link_count; i++) {
        const int x = left_edge(links, strip, i);
        const int width = left_edge(links, strip, i + 1) - x;

        seconds = fmax(seconds, ht_link_seconds(&chart->loads, strip->first_link + i));
        if (width > 0 && seconds > 0) {
            const double height = BAR_HEIGHT * seconds / most;

            fprintf(file, "<rect x=\"%d\" y=\"%.2f\" width=\"%d\" height=\"%.2f\" fill=\"%s\"/>\n",
                    x, bottom - height, width - (width > 3), height,
                    ht_is_less(seconds, chart->score.seconds) ? "#9aa5b1" : "#9c3904");
        }
        seconds = width > 0 ? 0 : seconds;
    }
    fprintf(file, "<path stroke=\"#444\" d=\"M0 %d.5h%d\"/>\n", bottom, HT_PICTURE_SIDE);
}

static void draw_heading(const struct chart *chart, const char *when, FILE *file)
{
    const hiertopo_prediction prediction = ht_prediction_of(chart->loads.links, &chart->score);

    fprintf(file, "<text y=\"14\"><tspan font-weight=\"bold\">%s</tspan>: %s%s", when,
            chart->has_seconds ? ht_figure_of_time(prediction.seconds / chart->scale).text
                               : "most load",
            *prediction.link ? " on " : "");
    ht_picture_print_name(file, prediction.link, LONGEST_NAME);
    fputs("</text>\n", file);
}

static void draw_chart(const struct chart *chart, bool is_after, double most, FILE *file)
{
    const struct ht_links *links = chart->loads.links;
    const struct ht_tier torus = {.name = "torus",
                                  .first_link = links->tree_link_count,
                                  .link_count = links->link_count - links->tree_link_count};

    fprintf(file, "<g transform=\"translate(%d)\">\n", ht_picture_left(is_after));
    draw_heading(chart, is_after ? "After" : "Before", file);
    for (int i = 0; i < strip_count(links); i++) {
        const struct ht_tier *strip = i < links->tier_count ? &links->tiers[i] : &torus;
        const int bottom = HEADING + i * STRIP_HEIGHT + BAR_HEIGHT;

        draw_strip(chart, strip, most, bottom, file);
        if (!is_after)
            fprintf(file,
                    "<text x=\"-7\" y=\"%d\" font-size=\"11\" text-anchor=\"end\">%s</text>\n",
                    bottom, strip->name);
    }
    fputs("</g>\n", file);
}

static void draw_charts(const struct chart charts[2], int top, FILE *file)
{
    const double most = fmax(charts[0].score.seconds, charts[1].score.seconds);

    fprintf(file, "<svg id=\"links\" y=\"%d\">\n", top);
    draw_chart(&charts[0], false, most, file);
    draw_chart(&charts[1], true, most, file);
    fprintf(file,
            "<text x=\"%d\" y=\"%d\">A bar is one link's time: the bytes that it carries one way, "
            "over its rate. The busiest are dark.</text>\n</svg>\n",
            ht_picture_left(false), HEADING + strip_count(charts->loads.links) * STRIP_HEIGHT + 10);
}

static int measure(const struct ht_picture_subject *subject, const int mapping[],
                   struct chart *chart)
{
    const struct ht_traffic *traffic = subject->graph->traffic;

    HT_TRY(ht_loads_measure(subject->graph, subject->slots, mapping, &chart->loads));
    chart->score = ht_loads_score(&chart->loads);
    chart->scale = subject->scale;
    chart->has_seconds = !traffic || traffic->pattern.kind == HT_NO_PATTERN;
    return HIERTOPO_SUCCESS;
}

int ht_bars_draw(const struct ht_picture_subject *subject, int top, FILE *file)
{
    struct chart charts[2] = {0};

    if (!subject->slots->links)
        return HIERTOPO_SUCCESS;

    int status = measure(subject, NULL, &charts[0]);
    if (status == HIERTOPO_SUCCESS)
        status = measure(subject, subject->mapping, &charts[1]);
    if (status == HIERTOPO_SUCCESS)
        draw_charts(charts, top, file);
    ht_loads_free(&charts[0].loads);
    ht_loads_free(&charts[1].loads);
    return status;
}
