#include "cli/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Where the digits at the end of a name start; at most nine count. */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    size_t stem = length;

    while (stem > 0 && length - stem < 9 && isdigit((unsigned char)name[stem - 1]))
        stem--;
    return stem;
}

static bool counts_on(const char *name, const char *next)
{
    size_t stem = stem_length(name);
    char number[32];

    snprintf(number, sizeof number, "%0*ld", (int)strlen(name + stem),
             strtol(name + stem, NULL, 10) + 1);
    return name[stem] && strncmp(name, next, stem) == 0 && strcmp(next + stem, number) == 0;
}

void ht_print_some_names(FILE *file, const char *const names[], int count, int most)
{
    for (int first = 0, last; first < count; first = last + 1) {
        size_t stem = stem_length(names[first]);

        fputs(first ? "," : "", file);
        if (most-- == 0) {
            fputs("...", file);
            return;
        }
        for (last = first; last + 1 < count && counts_on(names[last], names[last + 1]);)
            last++;
        ht_print_plain_prefix(file, names[first], last > first ? stem : strlen(names[first]));
        if (last > first)
            fprintf(file, "[%s-%s]", names[first] + stem, names[last] + stem);
    }
}
