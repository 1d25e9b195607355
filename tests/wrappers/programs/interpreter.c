/* interpreter MODULE [ARGUMENT...]: as Python does with mpi4py, opens a module and with it MPI
 * privately, and calls its main(). */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *module = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*start)(int, char **) = module ? (int (*)(int, char **))dlsym(module, "main") : NULL;

    if (!start)
        fprintf(stderr, "%s\n", dlerror());
    return start ? start(argc - 1, argv + 1) : 3;
}
