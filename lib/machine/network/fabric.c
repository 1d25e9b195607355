#include "machine/network/fabric.h"

#include "base/status.h"

int ht_fabric_locate(const char *path, const struct ht_fabric_query *query,
                     struct ht_fabric *fabric)
{
    (void)path, (void)query;
    *fabric = (struct ht_fabric){0};
    return HIERTOPO_SUCCESS;
}

void ht_fabric_free(struct ht_fabric *fabric)
{
    (void)fabric;
}
