#include "comm/reorder/arguments.h"

int ht_check_count(int count, const char *name)
{
    return count < 0 ? ht_fail(HIERTOPO_ERR_ARG, "%s is negative: %d", name, count)
                     : HIERTOPO_SUCCESS;
}

static int lacks_items(int count, const char *name, const char *value)
{
    return ht_fail(HIERTOPO_ERR_ARG, "%s is %s, but its length is %d", name, value, count);
}

int ht_check_counts(int count, const int values[], const char *name)
{
    if (count > 0 && !values)
        return lacks_items(count, name, "NULL");
    for (int i = 0; i < count; i++)
        if (values[i] < 0)
            return ht_fail(HIERTOPO_ERR_ARG, "%s[%d] is negative: %d", name, i, values[i]);
    return HIERTOPO_SUCCESS;
}

int ht_check_ranks(const struct ht_comm *comm, int count, const int ranks[], const char *name)
{
    if (count > 0 && !ranks)
        return lacks_items(count, name, "NULL");
    for (int i = 0; i < count; i++)
        if (ranks[i] < 0 || ranks[i] >= comm->size)
            return ht_fail(HIERTOPO_ERR_ARG, "%s[%d] is %d%s, but ranks are 0 to %d", name, i,
                           ranks[i], ranks[i] == MPI_PROC_NULL ? " (MPI_PROC_NULL)" : "",
                           comm->size - 1);
    return HIERTOPO_SUCCESS;
}

int ht_check_weights(int count, const int weights[], const char *name)
{
    if (count == 0 || weights == MPI_UNWEIGHTED)
        return HIERTOPO_SUCCESS;
    if (weights == MPI_WEIGHTS_EMPTY)
        return lacks_items(count, name, "MPI_WEIGHTS_EMPTY");
    return ht_check_counts(count, weights, name);
}
