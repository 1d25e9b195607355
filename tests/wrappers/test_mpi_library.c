/* Which MPI gets which workaround. The texts begin as those of the libraries themselves. */
#include "support/support.h"

#include "model/mpi_library.h"

static void only_mpich_before_4_2_has_the_faulty_reduce(void **state)
{
    static const struct {
        const char *version;
        enum ht_mpi_vendor vendor;
        bool is_faulty;
    } cases[] = {
        {"MPICH Version:\t4.0.2\nMPICH ABI:\t14:2:2\nMPICH Device:\tch4:ucx\n", HT_MPICH, true},
        {"MPICH Version:      4.1.2\nMPICH Device:       ch4:ofi\n", HT_MPICH, true},
        {"MPICH Version:      4.2.3\nMPICH Device:       ch4:ofi ucx\n", HT_MPICH, false},
        {"MPICH Version:      5.0.2\nMPICH Device:       ch4:ucx ofi\n", HT_MPICH, false},
        {"MPICH Version:\t3.4.3\nMPICH Device:\tch3:nemesis\nMPICH configure:\t--prefix=/ch4\n",
         HT_MPICH, false},
        {"MVAPICH Version:        4.1\nMVAPICH Device:         ch4:ucx ofi\n", HT_OTHER_MPI, false},
        {"MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)\n", HT_OTHER_MPI, false},
        {"Intel(R) MPI Library 2021.11 for Linux* OS\n", HT_OTHER_MPI, false},
        {"Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", HT_OPEN_MPI, false},
        {"", HT_OTHER_MPI, false},
    };
    (void)state;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct ht_mpi_library mpi = ht_mpi_library_parse(cases[i].version);

        if (mpi.vendor != cases[i].vendor || ht_mpi_reduce_is_faulty(mpi) != cases[i].is_faulty)
            fail_msg("%s", cases[i].version);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_mpich_before_4_2_has_the_faulty_reduce)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
