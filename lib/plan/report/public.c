/* hiertopo_report(). */
#include "base/alloc.h"
#include "base/floats.h"
#include "base/output.h"
#include "launch/describe.h"
#include "plan/report/html.h"
#include "plan/report/json.h"
#include "plan/report/text.h"

#include <hiertopo/report.h>

struct job {
    struct ht_options options;
    struct ht_report report;
};

static int (*const writers[])(const struct ht_report *, FILE *) = {
    ht_report_write_text, ht_report_write_json, ht_report_write_html};

static int make(const char *traffic, const char *compare, const hiertopo_machine *machine,
                const char *const pairs[], struct job *job)
{
    const char *given[HT_OPTION_COUNT] = {NULL};

    HT_TRY(ht_take_option_pairs(pairs, given));
    HT_TRY(ht_options_resolve(given, &job->options));
    HT_TRY(ht_report_read(traffic, machine ? machine->size : 0, compare, HT_INPUT_AUTO,
                          &job->options, &job->report));
    return ht_report_make(machine, &job->options, &job->report);
}

static int write_form(const struct ht_report *report, size_t form, char **result)
{
    struct ht_memory_file memory;

    HT_TRY(ht_memory_file_open(&memory));

    int status = ht_memory_file_close(&memory, writers[form](report, memory.file));
    *result = memory.text;
    return status;
}

int hiertopo_report(const char *traffic, const char *compare, const hiertopo_machine *machine,
                    const char *const options[], char **text, char **json, char **html)
{
    HT_SHIELD_FLOATS();
    char **const results[] = {text, json, html};
    char *forms[HT_COUNT(results)] = {NULL};
    struct job *job;

    int status = HT_ALLOC(job, 1);
    if (status == HIERTOPO_SUCCESS)
        status = make(traffic, compare, machine, options, job);
    for (size_t i = 0; status == HIERTOPO_SUCCESS && i < HT_COUNT(results); i++)
        status = results[i] ? write_form(&job->report, i, &forms[i]) : HIERTOPO_SUCCESS;
    for (size_t i = 0; i < HT_COUNT(results); i++) {
        if (results[i])
            *results[i] = status == HIERTOPO_SUCCESS ? forms[i] : NULL;
        if (status != HIERTOPO_SUCCESS)
            free(forms[i]);
    }
    if (job)
        ht_report_free(&job->report);
    free(job);
    return status;
}
