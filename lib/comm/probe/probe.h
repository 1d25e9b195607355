/* Measures a running job's switches, rates and latencies. */
#ifndef HT_COMM_PROBE_PROBE_H
#define HT_COMM_PROBE_PROBE_H

#include "comm/probe/exchange.h"
#include "machine/machine.h"
#include "network/probe/probe.h"

struct ht_measured {
    struct ht_probe probe;
    struct ht_probe_certainty sure;
    struct ht_network network; /* of a job with one rank on each host */
    struct ht_names hosts;     /* as the file names them */
    bool has_twins; /* hosts of one name are numbered, so the file does not fit the job */
};

/* Collective; agreed. `machine` is the job's on rank 0 of comm, and NULL elsewhere. Only rank 0
 * gets a result; it is safe to free on all ranks, on failure too. A few ranks of each host send;
 * the others sleep. */
int ht_comm_probe(const struct ht_comm *comm, const hiertopo_machine *machine,
                  const struct ht_probe_request *request, struct ht_measured *measured);

/* As a network file. */
int ht_measured_write(const struct ht_measured *measured, FILE *file);

void ht_measured_free(struct ht_measured *measured);

#endif
