/* Makes invalid arithmetic fatal, also inside HT_SHIELD_FLOATS(). Only hwloc is spared. */
#include <fenv.h>

#define TRAPS (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)

int real_set(const fenv_t *environment) __asm__("__real_fesetenv");
int wrap_set(const fenv_t *environment) __asm__("__wrap_fesetenv");
int real_load(void *topology) __asm__("__real_hwloc_topology_load");
int wrap_load(void *topology) __asm__("__wrap_hwloc_topology_load");

int wrap_set(const fenv_t *environment)
{
    const int failed = real_set(environment);

    if (environment == FE_DFL_ENV)
        feenableexcept(TRAPS);
    return failed;
}

int wrap_load(void *topology)
{
    fenv_t ours;

    feholdexcept(&ours);

    const int failed = real_load(topology);
    real_set(&ours);
    return failed;
}

/* Not in a program of MPI, whose start may not survive it. */
#ifdef TRAP_FROM_THE_START
__attribute__((constructor)) static void trap(void)
{
    feenableexcept(TRAPS);
}
#endif
