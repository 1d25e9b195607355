#include "launch/place/advice.h"

#include "base/print.h"
#include "base/status.h"
#include "launch/place/bound.h"

#include <stdarg.h>

static void say(struct ht_advice *advice, const char *format, ...) HT_PRINTF(2);

static void say(struct ht_advice *advice, const char *format, ...)
{
    va_list arguments;

    HT_ASSERT(advice->count < HT_MAX_ADVICE);
    va_start(arguments, format);
    vsnprintf(advice->lines[advice->count++], sizeof *advice->lines, format, arguments);
    va_end(arguments);
}

static bool is_known(const struct ht_placing *placing, int rank)
{
    return placing->knows_others || rank == placing->rank;
}

static void on_cores(const struct ht_placing *placing, struct ht_advice *advice)
{
    const struct ht_host *host = &placing->host;

    for (int i = 0; i < host->count; i++) {
        const struct ht_rank_width width = placing->widths[i];
        const struct ht_cpuset *cpus = &host->processes[i].cpus;
        const int cores = ht_count_cores(host->node, cpus);

        if (!placing->has_met && i != placing->rank)
            continue;
        if (width.cores && width.cores != cores) {
            say(advice,
                "--cores-per-rank is not followed: the launcher has bound local rank %d to "
                "%d core%s; give it --bind-to none or --cpu-bind=none",
                i, cores, ht_plural(cores));
            return;
        }
        if (width.threads > ht_cpuset_count(cpus)) {
            say(advice, "OMP_NUM_THREADS asks for %d threads, but %s local rank %d only %d core%s",
                width.threads,
                placing->is_bound_by_us ? "the host leaves" : "the launcher has given", i, cores,
                ht_plural(cores));
            return;
        }
    }
}

static void on_gpus(const struct ht_rank_setting *setting, const struct ht_variables *variables,
                    struct ht_advice *advice)
{
    const struct ht_placing *placing = setting->placing;
    const struct ht_visible *visible = setting->visible;
    const struct ht_host *host = &placing->host;
    bool any_lacks = false;
    bool any_is_far = false;

    for (int i = 0; i < host->count; i++) {
        const struct ht_process *process = &host->processes[i];

        any_lacks = any_lacks || (is_known(placing, i) && !ht_placing_gpu_key(placing, i) &&
                                  ht_hides_any_gpu(&process->place.hidden_gpus));
        any_is_far =
            any_is_far || (is_known(placing, i) && ht_is_far_from_gpu(host->node, process));
    }
    if (*visible->doubt)
        say(advice, "%s%s", visible->doubt,
            placing->opaque_list ? "; each rank takes one entry, but its cores may be far from it"
                                 : "");
    if (*visible->remark)
        say(advice, "%s", visible->remark);
    if (any_lacks && !*visible->doubt && !*visible->remark)
        say(advice, "ranks get no GPU where the visible-device variables or the cgroup leave none");
    if (visible->unused_displays && host->count > visible->count - visible->unused_displays)
        say(advice, "ranks share GPUs rather than use the one that is there for a display");
    if (any_is_far && !placing->is_bound_by_us)
        say(advice, "the launcher has bound ranks far from their GPUs; to let --place choose, "
                    "give it --bind-to none or --cpu-bind=none");
    if (ht_placing_gpu_key(placing, placing->rank) && variables->listed_gpus == 0)
        say(advice, "no variable can select this rank's GPU, since the runtime's number for it is "
                    "not known; the program sees all");
    else if (setting->all_gpus && variables->listed_gpus <= 1)
        say(advice, "--all-gpus changes nothing: this rank has no second GPU that could be listed "
                    "after its own");
}

void ht_advise(const struct ht_rank_setting *setting, const struct ht_variables *variables,
               bool speaks_for_job, struct ht_advice *advice)
{
    const struct ht_placing *placing = setting->placing;

    advice->count = 0;
    if (placing->shares_cores)
        say(advice, "it shares cores with another process that --place has started, since %s",
            placing->is_bound_by_us ? "too few are free" : "the launcher has bound it there");
    if (placing->shares_gpu)
        say(advice, "it shares its GPU with another process that --place has started, since none "
                    "that it may use is free");
    if (speaks_for_job || (placing->usage.is_any && (placing->rank == 0 || !placing->has_met)))
        on_cores(placing, advice);
    if (!speaks_for_job)
        return;
    on_gpus(setting, variables, advice);
    if (setting->named_nics && placing->host.processes[placing->rank].place.nic == HT_ABSENT)
        say(advice, "the option nics leaves no NIC that is up, so none is chosen");
}
