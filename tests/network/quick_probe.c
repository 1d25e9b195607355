/* quick_probe SECONDS: probes as at the start of a job. Prints the time, what is sure, and the
 * file. */
#include "base/log.h"
#include "comm/probe/probe.h"
#include "comm/survey/survey.h"

#include <stdlib.h>

static int probe(const struct ht_comm *world, double seconds)
{
    const struct ht_probe_request request = {.seconds = seconds, .is_quick = true};
    struct ht_measured measured;
    hiertopo_machine *machine;

    HT_TRY(ht_survey_machine(world, 0, &machine));

    const double start = ht_now();
    int status = ht_comm_probe(world, machine, &request, &measured);
    if (status == HIERTOPO_SUCCESS && machine) {
        printf("# %.2f s; sure:%s%s%s\n", ht_now() - start,
               measured.sure.switches ? " switches" : "", measured.sure.rates ? " rates" : "",
               measured.sure.latencies ? " latencies" : "");
        status = ht_measured_write(&measured, stdout);
    }
    ht_measured_free(&measured);
    hiertopo_machine_free(machine);
    return status;
}

int main(int argc, char **argv)
{
    struct ht_comm world;

    MPI_Init(&argc, &argv);

    int status = ht_comm_open(MPI_COMM_WORLD, MPI_INFO_NULL, &world);
    if (status == HIERTOPO_SUCCESS)
        status = probe(&world, argc > 1 ? strtod(argv[1], NULL) : 1);
    if (status != HIERTOPO_SUCCESS)
        fprintf(stderr, "%s\n", hiertopo_last_error());
    ht_comm_close(&world);
    MPI_Finalize();
    return status != HIERTOPO_SUCCESS;
}
