#include "comm/info.h"

#include "base/alloc.h"
#include "comm/comm.h"

#include <string.h>
#include <strings.h>

#define PREFIX "hiertopo_"

int ht_info_get(MPI_Info info, const char *key, char **value)
{
    int found = 0;

    *value = NULL;
    if (info == MPI_INFO_NULL)
        return HIERTOPO_SUCCESS;

    int status = HT_ALLOC(*value, MPI_MAX_INFO_VAL + 1);
    if (status == HIERTOPO_SUCCESS)
        status = ht_mpi_status(MPI_Info_get(info, key, MPI_MAX_INFO_VAL, *value, &found));
    if (!found) {
        free(*value);
        *value = NULL;
    }
    return status;
}

static int take_key(MPI_Info info, int index, char *given[])
{
    char key[MPI_MAX_INFO_KEY + 1];
    int row;

    int status = ht_mpi_status(MPI_Info_get_nthkey(info, index, key));
    if (status != HIERTOPO_SUCCESS || strncasecmp(key, PREFIX, strlen(PREFIX)) != 0)
        return status;
    status = ht_option_find(key + strlen(PREFIX), &row);
    if (status != HIERTOPO_SUCCESS)
        return ht_fail(status, "info key %s: %s", key, hiertopo_last_error());
    free(given[row]);
    return ht_info_get(info, key, &given[row]);
}

int ht_info_options(MPI_Info info, struct ht_options *options)
{
    char *given[HT_OPTION_COUNT] = {NULL};
    int key_count = 0;
    int status = HIERTOPO_SUCCESS;

    if (info != MPI_INFO_NULL)
        status = ht_mpi_status(MPI_Info_get_nkeys(info, &key_count));
    for (int index = 0; status == HIERTOPO_SUCCESS && index < key_count; index++)
        status = take_key(info, index, given);
    if (status == HIERTOPO_SUCCESS)
        status = ht_options_resolve((const char *const *)given, options);
    for (int row = 0; row < HT_OPTION_COUNT; row++)
        free(given[row]);
    return status;
}

int ht_info_pass_on(MPI_Info info, MPI_Comm made)
{
    if (info != MPI_INFO_NULL)
        return ht_mpi_status(MPI_Comm_set_info(made, info));

    int status = ht_mpi_status(MPI_Info_create(&info));
    if (status != HIERTOPO_SUCCESS)
        return status;
    status = ht_mpi_status(MPI_Comm_set_info(made, info));
    MPI_Info_free(&info);
    return status;
}
