#include "run/bindings.h"

#include "plan/bindings.h"
#include "run/shim.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

/* Asking the runtime would start it. */
static int threads_asked_for(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    const long threads =
        text && dlsym(RTLD_DEFAULT, "omp_get_max_threads") ? strtol(text, NULL, 10) : 0;

    return threads > 0 && threads <= INT_MAX ? (int)threads : 0;
}

void ht_run_check_bindings(const hiertopo_machine *machine)
{
    char *warning = NULL;

    if (!machine)
        return;
    if (ht_binding_warning(machine, threads_asked_for(), &warning) == HIERTOPO_SUCCESS && warning)
        ht_warn("%s", warning);
    free(warning);
}
