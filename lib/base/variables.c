#include "base/variables.h"

#include "base/options.h"
#include "base/status.h"
#include "base/words.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "HIERTOPO_"
#define NAME_SIZE 128

/* Every variable that the library or the command reads and that is no option, without
 * the prefix. */
static const char *const other_variables[] = {
    "NETWORK_PATH",
};

static void check(const char *entry, const char *const known[], size_t count)
{
    char name[NAME_SIZE] = "";
    char nearest[NAME_SIZE];

    for (size_t i = 0; i + 1 < sizeof name && entry[i] && entry[i] != '='; i++)
        name[i] = isprint((unsigned char)entry[i]) ? entry[i] : '?';
    snprintf(nearest, sizeof nearest, PREFIX "%s",
             ht_nearest_name(name + strlen(PREFIX), known, count, sizeof *known));
    if (strcmp(name, ht_upper_case(nearest)) != 0)
        fprintf(stderr, "hiertopo: warning: unknown variable %s; the nearest is %s\n", name,
                nearest);
}

void ht_report_unknown_variables(void)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    const char *known[HT_OPTION_COUNT + HT_COUNT(other_variables)];

    if (atomic_flag_test_and_set(&has_reported))
        return;
    for (int row = 0; row < HT_OPTION_COUNT; row++)
        known[row] = ht_option_table[row].name;
    memcpy(known + HT_OPTION_COUNT, other_variables, sizeof other_variables);
    for (char **entry = environ; entry && *entry; entry++)
        if (strncasecmp(*entry, PREFIX, strlen(PREFIX)) == 0)
            check(*entry, known, HT_COUNT(known));
}
