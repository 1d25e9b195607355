#include "base/reader.h"
#include "launch/layout/hosts.h"
#include "network/hostlist.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Longer lists take no other path, only more time. */
#define MOST_EXPANDED 10000

/* What is measured is what is expanded, and no name holds a mark of the syntax. */
static void check_list(const char *text)
{
    struct ht_hostlist_size size = {0};
    struct ht_hostlist list;

    if (ht_hostlist_measure(text, &size) != HIERTOPO_SUCCESS || size.names > MOST_EXPANDED)
        return;
    if (ht_hostlist_expand(text, &list) != HIERTOPO_SUCCESS || (size_t)list.count != size.names)
        abort();
    for (int i = 0; i < list.count; i++)
        if (!*list.names[i] || strpbrk(list.names[i], "[], \t\n"))
            abort();
    ht_hostlist_free(&list);
}

static void check_host_file(struct ht_reader *text)
{
    struct ht_hosts hosts;

    if (ht_hosts_parse(text, &hosts) == HIERTOPO_SUCCESS)
        for (int h = 0; h < hosts.names.count; h++)
            if (!*ht_names_text(&hosts.names, h) || hosts.ranks[h] < 0)
                abort();
    ht_hosts_free(&hosts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ht_reader reader;

    if (ht_reader_open_text(&reader, "fuzz", data, size) == HIERTOPO_SUCCESS) {
        check_list(reader.rest);
        check_host_file(&reader);
    }
    ht_reader_close(&reader);
    return 0;
}
