#include "cli/pattern.h"

#include "traffic/pattern_fit.h"

/* As with a file, the last host need not be full. But a pattern that leaves hosts idle is more
 * likely a mistake. */
static bool take_if_on_all_hosts(hiertopo_machine *fitted, hiertopo_machine **machine)
{
    const bool is_taken = fitted->hosts.count == (*machine)->hosts.count;

    hiertopo_machine_free(is_taken ? *machine : fitted);
    if (is_taken)
        *machine = fitted;
    return is_taken;
}

/* A training job's ranks are its GPUs, which neither a host's cores nor Slurm's tasks need be. */
static int fit(const struct ht_arguments *arguments, struct ht_pattern *pattern,
               const hiertopo_machine *machine)
{
    const int status = ht_pattern_fit(pattern, machine->size);

    if (status != HIERTOPO_ERR_OPTION || pattern->kind != HT_PATTERN_PARALLEL ||
        ht_flag_text(arguments, "ranks_per_host") || ht_flag_text(arguments, "ranks") ||
        *arguments->options.placement)
        return status;
    return ht_usage_error("%s. If the hosts have another number of GPUs, give it as "
                          "--ranks-per-host",
                          hiertopo_last_error());
}

int ht_machine_for_pattern(const struct ht_arguments *arguments, const char *text,
                           const char *hosts, int flags, hiertopo_machine **machine)
{
    const bool is_exact = ht_flag_text(arguments, "ranks") || *arguments->options.placement;
    struct ht_pattern pattern;
    hiertopo_machine *other = NULL;

    HT_TRY(ht_pattern_parse(text, &pattern));

    const int ranks = ht_pattern_ranks(&pattern);
    if (!is_exact && !hosts && !ht_flag_text(arguments, "hosts")) {
        if (ranks == 0)
            return ht_usage_error("%s has a size of 0: give --hosts or --ranks to fill it", text);
        return ht_flags_describe_machine(arguments)
                   ? ht_machine_from_flags(arguments, ranks, NULL, flags, machine)
                   : HIERTOPO_SUCCESS;
    }
    HT_TRY(ht_machine_from_flags(arguments, 0, hosts, flags, machine));
    if (!is_exact && ranks > 0 && ranks != (*machine)->size) {
        if (ht_machine_from_flags(arguments, ranks, hosts, flags, &other) != HIERTOPO_SUCCESS)
            hiertopo_machine_free(other);
        else if (take_if_on_all_hosts(other, machine))
            return HIERTOPO_SUCCESS;
    }
    return fit(arguments, &pattern, *machine);
}
