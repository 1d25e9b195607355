#include "plan/report/charts.h"

#include "base/alloc.h"
#include "plan/picture/canvas.h"
#include "plan/report/page.h"

#include <math.h>

/* The plot's, in pixels. Its origin is its top left corner. */
#define WIDTH 850
#define HEIGHT 130
#define LEFT 64
#define TOP 26

#define MOST_BARS 280
#define LABEL_WIDTH 84
#define LONGEST_LABEL 12
#define MATRIX_CELLS 96
#define MATRIX_CELL 4

/* Most colour-blind readers tell these apart too. */
#define BLUE "#4b8cc7"
#define ORANGE "#ee7a22"
#define SAND "#fcd9a0"
#define PURPLE "#6b4c9a"
#define DARK "#222"

static const char *const part_colours[HT_TIME_PARTS] = {
    [HT_COMPUTING] = BLUE, [HT_WAITING] = SAND, [HT_TRANSFER] = ORANGE, [HT_FILE_IO] = PURPLE};

static void open_chart(FILE *file, const char *name, int height)
{
    fprintf(
        file,
        "<svg role=\"img\" aria-label=\"%s\" width=\"%d\" height=\"%d\" viewBox=\"%d %d %d %d\" "
        "font-family=\"sans-serif\" font-size=\"12\" fill=\"" DARK "\">\n",
        name, WIDTH + LEFT + 26, height + TOP + 40, -LEFT, -TOP, WIDTH + LEFT + 26,
        height + TOP + 40);
}

static void draw_box(FILE *file, double x, double y, double width, double height,
                     const char *colour)
{
    if (height > 0)
        fprintf(file, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"%s\"/>\n",
                x, y, width, height, colour);
}

static void draw_text(FILE *file, double x, double y, const char *anchor, const char *text)
{
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, text);
}

/* Returns where the next one goes. */
static double draw_key(FILE *file, double x, const char *colour, const char *name)
{
    draw_box(file, x, -21, 12, 12, colour);
    draw_text(file, x + 17, -11, "start", name);
    return x + 40 + 6.5 * (double)strlen(name);
}

static void close_chart(FILE *file, const char *top)
{
    fprintf(file, "<path fill=\"none\" stroke=\"#444\" d=\"M-.5 0v%d.5h%d\"/>\n", HEIGHT, WIDTH);
    draw_text(file, -6, 9, "end", top);
    draw_text(file, -6, HEIGHT, "end", "0");
    fputs("</svg>\n", file);
}

/* From the bottom up; the parts are fractions of the height. */
static void draw_stack(FILE *file, double x, double width, const double parts[HT_TIME_PARTS],
                       double whole)
{
    double y = HEIGHT;

    for (int part = 0; whole > 0 && part < HT_TIME_PARTS; part++) {
        y -= HEIGHT * parts[part] / whole;
        draw_box(file, x, y, width, HEIGHT * parts[part] / whole, part_colours[part]);
    }
}

void ht_chart_phases(const struct ht_reported_run *run, FILE *file)
{
    const struct ht_run_times *times = &run->facts.times;
    double start = 0, x = 0, labelled = 0;

    open_chart(file, "phases", HEIGHT);
    for (int part = 0; part < HT_TIME_PARTS; part++)
        x = draw_key(file, x, part_colours[part], ht_time_part_names[part]);
    for (int phase = 0; phase <= run->graph->traffic->last_phase; phase++) {
        const struct ht_time_split *time = &times->phases[phase];
        const double width = WIDTH * time->all / times->whole.all;

        x = WIDTH * start / times->whole.all;
        draw_stack(file, x, fmax(width - 1.5, 0.5), time->parts, time->all);
        if (x - labelled > LABEL_WIDTH / 1.5 && x < WIDTH - LABEL_WIDTH / 1.5) {
            draw_text(file, x, HEIGHT + 15, "middle", ht_figure_of_time(start).text);
            labelled = x;
        }
        if (phase == run->facts.main_loop) {
            draw_box(file, x, HEIGHT + 20, width, 2, DARK);
            draw_text(file, fmin(x + width / 2, WIDTH - 10), HEIGHT + 35, "middle", "main loop");
        }
        start += time->all;
    }
    draw_text(file, WIDTH, HEIGHT + 15, "middle", ht_figure_of_time(start).text);
    close_chart(file, "100%");
}

static int rank_at(const struct ht_reported_run *run, int position)
{
    return run->machine ? run->machine->by_host[position] : position;
}

/* A bar of several ranks shows their mean, and a mark for the one that computes longest. */
static void draw_ranks(const struct ht_reported_run *run, int first, int end, double longest_run,
                       FILE *file)
{
    const double scale = (double)WIDTH / run->facts.ranks;
    const double width = scale * (end - first);
    double parts[HT_TIME_PARTS] = {0};
    double longest = 0;

    for (int position = first; position < end; position++) {
        const struct ht_rank_time time = run->facts.times.ranks[rank_at(run, position)];

        longest = fmax(longest, ht_computing_of(time));
        parts[HT_COMPUTING] += ht_computing_of(time);
        parts[HT_TRANSFER] += HT_NANOSECOND * (double)(time.in_mpi - time.in_io);
        parts[HT_FILE_IO] += HT_NANOSECOND * (double)time.in_io;
    }
    draw_stack(file, scale * first, width > 6 ? width - 1.5 : width + 0.5, parts,
               longest_run * (end - first));
    if (end - first > 1)
        draw_box(file, scale * first, HEIGHT * (1 - longest / longest_run) - 1, width, 2.5, DARK);
}

static void draw_hosts(const hiertopo_machine *machine, FILE *file)
{
    double labelled = -LABEL_WIDTH;

    for (int host = 0; host < machine->hosts.count; host++) {
        const double x = (double)WIDTH * machine->host_start[host] / machine->size;

        if (x - labelled < LABEL_WIDTH || (host > 0 && x > WIDTH - LABEL_WIDTH / 1.5))
            continue;
        labelled = x;
        draw_box(file, x - 1, HEIGHT, 1, 32, DARK);
        fprintf(file, "<text x=\"%.1f\" y=\"%d\" font-size=\"11\">", x + 3, HEIGHT + 29);
        ht_picture_print_name(file, ht_host_name(machine, host), LONGEST_LABEL);
        fputs("</text>\n", file);
    }
}

static void draw_rank_numbers(const struct ht_reported_run *run, FILE *file)
{
    const int ranks = run->facts.ranks;
    const int step = ranks <= 32 ? 1 : (ranks + 7) / 8;

    for (int position = 0; position < ranks && (step == 1 || !run->machine); position += step)
        fprintf(file,
                "<text x=\"%.1f\" y=\"%d\" font-size=\"11\" text-anchor=\"middle\">%d</text>\n",
                WIDTH * (position + 0.5) / ranks, HEIGHT + 14, rank_at(run, position));
}

void ht_chart_ranks(const struct ht_reported_run *run, FILE *file)
{
    const int ranks = run->facts.ranks;
    const int per_bar = (ranks + MOST_BARS - 1) / MOST_BARS;
    const double all = run->facts.times.whole.all;
    char note[96];

    open_chart(file, "ranks", HEIGHT);

    double x = draw_key(file, 0, BLUE, "computing");
    x = draw_key(file, x, ORANGE, "in MPI");
    x = draw_key(file, x, PURPLE, "MPI-IO");
    snprintf(note, sizeof note, "the longest computing among a bar's %d ranks", per_bar);
    if (per_bar > 1)
        draw_key(file, x, DARK, note);
    for (int first = 0; first < ranks; first += per_bar)
        draw_ranks(run, first, first + per_bar < ranks ? first + per_bar : ranks, all, file);
    draw_rank_numbers(run, file);
    if (run->machine)
        draw_hosts(run->machine, file);
    close_chart(file, ht_figure_of_time(all).text);
}

static void draw_size(FILE *file, double x, int bin)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    char label[32] = "0 B";

    if (bin > 0)
        snprintf(label, sizeof label, "%d %s", 1 << (bin - 1) % 10, units[(bin - 1) / 10]);
    draw_box(file, x, HEIGHT, 1, 4, DARK);
    draw_text(file, x, HEIGHT + 16, "middle", label);
}

static struct ht_amount share_of(const struct ht_sizes *sizes, int bin)
{
    return (struct ht_amount){(sizes->sent[bin].bytes + sizes->collective[bin].bytes) /
                                  fmax(sizes->all_sent.bytes + sizes->all_collective.bytes, 1),
                              (sizes->sent[bin].messages + sizes->collective[bin].messages) /
                                  (sizes->all_sent.messages + sizes->all_collective.messages)};
}

void ht_chart_sizes(const struct ht_sizes *sizes, FILE *file)
{
    int bins = 21; /* up to 1 MiB at least */
    double most = 0;
    char top[16];

    for (int bin = 0; bin < HT_SIZE_CLASSES; bin++) {
        most = fmax(most, fmax(share_of(sizes, bin).bytes, share_of(sizes, bin).messages));
        if (share_of(sizes, bin).messages > 0 && bin >= bins)
            bins = bin + 1;
    }

    const double width = (double)WIDTH / bins;
    open_chart(file, "sizes", HEIGHT);
    draw_key(file, draw_key(file, 0, BLUE, "share of the messages and collective calls"), ORANGE,
             "share of their bytes");
    for (int bin = 0; bin < bins; bin++) {
        const double messages = HEIGHT * share_of(sizes, bin).messages / most;
        const double bytes = HEIGHT * share_of(sizes, bin).bytes / most;

        draw_box(file, width * (bin + 0.1), HEIGHT - messages, width * 0.4, messages, BLUE);
        draw_box(file, width * (bin + 0.5), HEIGHT - bytes, width * 0.4, bytes, ORANGE);
        if (bin % (bins > 32 ? 4 : 2) == 1)
            draw_size(file, width * bin, bin);
    }
    snprintf(top, sizeof top, "%.0f%%", 100 * most);
    close_chart(file, top);
}

int ht_chart_matrix(const hiertopo_graph *graph, FILE *file)
{
    const int per_cell = (graph->vertex_count + MATRIX_CELLS - 1) / MATRIX_CELLS;
    const int cells = (graph->vertex_count + per_cell - 1) / per_cell;
    const int side = MATRIX_CELLS * MATRIX_CELL;
    double *sums;
    double most = 0;

    HT_TRY(HT_ALLOC(sums, cells * cells));
    for (int v = 0; v < graph->vertex_count; v++) {
        for (size_t arc = graph->first[v]; arc < graph->first[v + 1]; arc++) {
            double *sum = &sums[v / per_cell * cells + graph->neighbors[arc] / per_cell];

            *sum += (double)graph->weights[arc];
            most = fmax(most, *sum);
        }
    }
    open_chart(file, "matrix", side);
    fprintf(file, "<g transform=\"scale(%f)\" fill=\"#0d4585\" shape-rendering=\"crispEdges\">\n",
            (double)side / cells);
    for (int i = 0; i < cells * cells; i++)
        if (sums[i] > 0)
            fprintf(file, "<path d=\"M%d %dh1v1h-1z\" opacity=\"%.2f\"/>\n", i % cells, i / cells,
                    0.1 + 0.9 * sqrt(sums[i] / most));
    fprintf(file,
            "</g>\n<path fill=\"none\" stroke=\"#444\" d=\"M0 0h%dv%dH0z\"/>\n"
            "<text y=\"-8\">Ranks 0 to %d, both ways. The darkest cell, of %d &#215; %d, has "
            "%s.</text>\n</svg>\n",
            side, side, graph->vertex_count - 1, per_cell, per_cell,
            ht_graph_figure(graph, most / hiertopo_traffic_scale(graph)).text);
    free(sums);
    return HIERTOPO_SUCCESS;
}
