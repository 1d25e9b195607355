#include "launch/describe.h"

#include "base/floats.h"
#include "base/log.h"
#include "base/sized.h"
#include "base/variables.h"
#include "base/words.h"
#include "launch/layout/layout.h"
#include "launch/place/machine.h"
#include "machine/placement.h"

#include <string.h>

static int fill(const hiertopo_layout *layout, bool with_devices, hiertopo_machine *machine)
{
    HT_TRY(layout ? ht_layout_deal(layout, with_devices, machine)
                  : ht_placement_read(with_devices, machine));
    ht_machine_hide_devices(machine);
    HT_TRY(ht_machine_share_out(machine));

    int status = ht_machine_connect(machine, NULL);
    if (status == HIERTOPO_SUCCESS && layout && layout->hosts &&
        strcmp(layout->hosts, HT_ALLOCATION) == 0)
        ht_allocation_find_network(machine);
    if (status != HIERTOPO_SUCCESS && machine->has_made_up_names && *machine->options.network)
        return ht_fail(status, "%s (counted hosts are host0, host1, ...; --hosts can name them)",
                       hiertopo_last_error());
    return status;
}

int ht_machine_describe(const hiertopo_layout *layout, const struct ht_options *options,
                        bool with_devices, hiertopo_machine **machine)
{
    HT_TRY(ht_machine_create(options, machine));
    return ht_machine_keep_if(fill(layout, with_devices, *machine), machine);
}

/* Sets given[row] to the value of a "NAME=VALUE". */
static int take_option(const char *pair, const char *given[])
{
    const char *equals = strchr(pair, '=');
    char name[64];
    int row;

    if (!equals)
        return ht_fail(HIERTOPO_ERR_OPTION, "the option '%.64s' is not NAME=VALUE", pair);
    snprintf(name, sizeof name, "%.*s", (int)(equals - pair), pair);
    HT_TRY(ht_option_find(ht_trim(name), &row));
    given[row] = equals + 1;
    return HIERTOPO_SUCCESS;
}

int ht_take_option_pairs(const char *const pairs[], const char *given[])
{
    for (; pairs && *pairs; pairs++)
        HT_TRY(take_option(*pairs, given));
    return HIERTOPO_SUCCESS;
}

static int describe(const char *placement, const hiertopo_layout *layout, const char *const pairs[],
                    hiertopo_machine **machine)
{
    HT_SHIELD_FLOATS();
    const char *given[HT_OPTION_COUNT] = {NULL};
    struct ht_options options;
    int row;

    HT_TRY(ht_take_option_pairs(pairs, given));
    HT_TRY(ht_option_find("placement", &row));
    if (given[row])
        return ht_fail(HIERTOPO_ERR_OPTION, "the option placement does not go with %s",
                       layout ? "a layout" : "the argument of that name");
    given[row] = placement;
    HT_TRY(ht_options_resolve(given, &options));
    if (options.verbose)
        ht_report_unknown_variables();

    ht_log_set_mode(options.verbose ? HT_LOG_ON : HT_LOG_OFF);
    int status = ht_machine_describe(layout, &options, true, machine);
    ht_log_set_mode(HT_LOG_BY_VARIABLE);
    return status;
}

int hiertopo_machine_read(const char *placement, const char *const options[],
                          hiertopo_machine **machine)
{
    if (machine)
        *machine = NULL;
    if (!placement || !machine)
        return ht_fail(HIERTOPO_ERR_ARG, "%s is NULL", machine ? "placement" : "machine");
    return describe(placement, NULL, options, machine);
}

int hiertopo_machine_lay_out(const hiertopo_layout *layout, const char *const options[],
                             hiertopo_machine **machine)
{
    hiertopo_layout complete = {.size = sizeof complete};

    if (machine)
        *machine = NULL;
    if (!layout || !machine)
        return ht_fail(HIERTOPO_ERR_ARG, "%s is NULL", machine ? "layout" : "machine");
    HT_TRY(ht_sized_check(layout, "layout"));
    ht_sized_copy(&complete, layout);
    return describe("", &complete, options, machine);
}
