#include "plan/report/html.h"

#include "plan/picture/picture.h"
#include "plan/report/charts.h"
#include "plan/report/page.h"

#include <string.h>

/* All rules are of one class, since a notebook puts the page inside its own. */
static const char style_sheet[] =
    ".hiertopo{max-width:940px;margin:0 auto;padding:8px 20px 24px;background:#fff;color:#222;"
    "font:15px/1.45 sans-serif;overflow-wrap:anywhere}\n"
    ".hiertopo h1{font-size:16px;font-weight:normal;color:#555;margin:12px 0 2px}\n"
    ".hiertopo h2{font-size:17px;margin:22px 0 6px}\n"
    ".hiertopo p{margin:8px 0}\n"
    ".hiertopo .verdict{font-size:22px;font-weight:bold;margin:0 0 12px}\n"
    ".hiertopo .finding{border-left:4px solid #d0560c;background:#fdf5ec;padding:6px 12px}\n"
    ".hiertopo code{display:block;margin:4px 0;white-space:pre-wrap}\n"
    ".hiertopo table{border-collapse:collapse;width:100%;margin:14px 0 8px;table-layout:fixed}\n"
    ".hiertopo td,.hiertopo th{padding:2px 6px;text-align:right;border-bottom:1px solid #ddd;"
    "white-space:pre-wrap;font-variant-numeric:tabular-nums}\n"
    ".hiertopo tr>:first-child{text-align:left;width:28%;padding-left:0}\n"
    ".hiertopo>svg{max-width:100%;height:auto}\n";

static void write_element(FILE *file, const char *tag, const char *attributes, const char *text)
{
    fprintf(file, "<%s%s>", tag, attributes);
    ht_print_xml(file, text);
    fprintf(file, "</%s>\n", tag);
}

static void write_top(FILE *file, const char *title, const char *verdict)
{
    fputs(HT_REPORT_START "<meta name=\"viewport\" content=\"width=device-width\">\n", file);
    write_element(file, "title", "", title);
    fprintf(file, "<style>\n%s</style>\n<div class=\"hiertopo\" lang=\"en\">\n", style_sheet);
    write_element(file, "h1", "", title);
    write_element(file, "p", " class=\"verdict\"", verdict);
}

static void write_heading(FILE *file, const char *text)
{
    write_element(file, "h2", "", text);
}

static void write_paragraph(FILE *file, const char *text)
{
    write_element(file, "p", "", text);
}

static void write_table(FILE *file, const struct ht_page_table *table)
{
    fputs("<table>\n", file);
    for (int row = 0; row < table->rows; row++) {
        fputs("<tr>", file);
        for (int column = 0; column < table->columns; column++)
            write_element(file, row ? "td" : "th", "", table->cells[row][column]);
        fputs("</tr>\n", file);
    }
    fputs("</table>\n", file);
}

static void write_finding(FILE *file, const char *label, const struct ht_finding *finding)
{
    fprintf(file, "<p class=\"finding\"><b>%s:</b> ", label);
    ht_print_xml_prefix(file, finding->text,
                        finding->command_at ? finding->command_at : strlen(finding->text));
    if (finding->command_at)
        write_element(file, "code", "", finding->text + finding->command_at);
    fputs("</p>\n", file);
}

static int draw_traffic(const struct ht_report *report, FILE *file)
{
    const struct ht_reported_run *run = &report->run;
    const struct ht_picture_subject subject = {
        "",         run->graph,           hiertopo_traffic_scale(run->graph),
        run->slots, report->plan.mapping, INT64_MAX};

    if (!run->slots) {
        write_heading(file, "Who sends to whom");
        return ht_chart_matrix(run->graph, file);
    }
    write_heading(file, "Traffic and links");
    write_paragraph(file, report->plan.verdict == HT_REORDER
                              ? "Before: as the ranks stood. After: in the better order."
                              : "Before: as the ranks stood. After: in the best order found, which "
                                "is not worth taking.");
    return ht_picture_write(&subject, file);
}

int ht_report_write_html(const struct ht_report *report, FILE *file)
{
    static const struct ht_page_style style = {
        12, write_top, write_heading, write_paragraph, write_table, write_finding};
    const struct ht_reported_run *run = &report->run;
    struct ht_sizes sizes;

    HT_TRY(ht_page_write(report, &style, file));
    if (ht_has_times(&run->facts)) {
        write_heading(file, "Phases");
        ht_chart_phases(run, file);
        write_heading(file, run->machine ? "Each rank's time, by host" : "Each rank's time");
        ht_chart_ranks(run, file);
    }
    ht_sizes_sum(run->graph, HT_ALL_PHASES, &sizes);
    if (sizes.has_classes && sizes.all_sent.messages + sizes.all_collective.messages > 0) {
        write_heading(file, "Message sizes");
        ht_chart_sizes(&sizes, file);
    }
    if (run->graph->total_weight > 0)
        HT_TRY(draw_traffic(report, file));
    fputs("</div>\n", file);
    return HIERTOPO_SUCCESS;
}
