#include "model/mpi_library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {[HT_MPICH] = "MPICH ", [HT_OPEN_MPI] = "Open MPI "};

/* One of the starts, by vendor, and then the release. */
static struct ht_mpi_library parse(const char *text, const char *const starts[])
{
    struct ht_mpi_library mpi = {HT_OTHER_MPI, 0, 0, false};
    char *end;

    for (enum ht_mpi_vendor vendor = HT_MPICH; vendor <= HT_OPEN_MPI; vendor++) {
        if (strncmp(text, starts[vendor], strlen(starts[vendor])) != 0)
            continue;
        mpi.vendor = vendor;
        mpi.major = (int)strtol(text + strlen(starts[vendor]), &end, 10);
        mpi.minor = *end == '.' ? (int)strtol(end + 1, NULL, 10) : 0;
    }
    return mpi;
}

struct ht_mpi_library ht_mpi_library_parse(const char *version)
{
    static const char *const starts[] = {
        [HT_MPICH] = "MPICH Version:", [HT_OPEN_MPI] = "Open MPI v"};
    const char *device = strstr(version, "Device:");
    struct ht_mpi_library mpi = parse(version, starts);

    mpi.is_ch4 = device && memmem(device, strcspn(device, "\n"), "ch4", 3);
    return mpi;
}

void ht_mpi_library_name(struct ht_mpi_library mpi, char *name, size_t size)
{
    if (mpi.vendor == HT_OTHER_MPI)
        snprintf(name, size, "other");
    else
        snprintf(name, size, "%s%d.%d", names[mpi.vendor], mpi.major, mpi.minor);
}

struct ht_mpi_library ht_mpi_library_named(const char *name)
{
    return parse(name, names);
}

bool ht_mpi_reduce_is_faulty(struct ht_mpi_library mpi)
{
    return mpi.vendor == HT_MPICH && mpi.is_ch4 &&
           (mpi.major < 4 || (mpi.major == 4 && mpi.minor < 2));
}

bool ht_mpi_windows_are_faulty(struct ht_mpi_library mpi)
{
    return ht_mpi_reduce_is_faulty(mpi) && (mpi.major < 4 || mpi.minor == 0);
}
