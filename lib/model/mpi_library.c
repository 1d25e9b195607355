#include "model/mpi_library.h"

#include <stdlib.h>
#include <string.h>

struct ht_mpi_library ht_mpi_library_parse(const char *version)
{
    static const char *const starts[] = {
        [HT_MPICH] = "MPICH Version:", [HT_OPEN_MPI] = "Open MPI v"};
    const char *device = strstr(version, "Device:");
    struct ht_mpi_library mpi = {HT_OTHER_MPI, 0, 0, false};
    char *end;

    for (enum ht_mpi_vendor vendor = HT_MPICH; vendor <= HT_OPEN_MPI; vendor++) {
        if (strncmp(version, starts[vendor], strlen(starts[vendor])) != 0)
            continue;
        mpi.vendor = vendor;
        mpi.major = (int)strtol(version + strlen(starts[vendor]), &end, 10);
        mpi.minor = *end == '.' ? (int)strtol(end + 1, NULL, 10) : 0;
        mpi.is_ch4 = device && memmem(device, strcspn(device, "\n"), "ch4", 3);
    }
    return mpi;
}

bool ht_mpi_reduce_is_faulty(struct ht_mpi_library mpi)
{
    return mpi.vendor == HT_MPICH && mpi.is_ch4 &&
           (mpi.major < 4 || (mpi.major == 4 && mpi.minor < 2));
}
