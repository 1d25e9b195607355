#include "run/libraries.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* A runtime that is linked statically still opens its driver. Python's packages add a hash to the
 * name, so only its start counts. */
static const char *const runtimes[] = {
    "libcudart", "libcuda.so", "libamdhip64", "libhsa-runtime64", "libze_loader", "libsycl", NULL,
};

struct search {
    const char *const *names;
    unsigned long long additions; /* of libraries to the process, at the last look */
    int found;                    /* from 1 */
    bool has_begun;
};

static int look_at(struct dl_phdr_info *library, size_t size, void *state)
{
    const char *name = basename(library->dlpi_name);
    struct search *search = state;

    (void)size;
    if (!search->has_begun && library->dlpi_adds == search->additions)
        return 1;
    search->has_begun = true;
    search->additions = library->dlpi_adds;
    for (int i = 0; search->names[i]; i++)
        if (strncmp(name, search->names[i], strlen(search->names[i])) == 0)
            search->found = i + 1;
    return search->found;
}

bool ht_has_library(const char *const names[])
{
    struct search search = {.names = names};

    dl_iterate_phdr(look_at, &search);
    return search.found;
}

int ht_gpu_runtime(void)
{
    static _Thread_local struct search search = {.names = runtimes};

    search.has_begun = false;
    if (!search.found)
        dl_iterate_phdr(look_at, &search);
    return search.found;
}

const char *ht_gpu_runtime_name(int number)
{
    return runtimes[number - 1];
}

/* CUDA's and HIP's compilers put device code in .nv_fatbin and .hip_fatbin. */
static bool has_fatbin(int file)
{
    char names[4096];
    ElfW(Ehdr) header;
    ElfW(Shdr) section;

    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        pread(file, &section, sizeof section,
              (off_t)(header.e_shoff + header.e_shstrndx * sizeof section)) != sizeof section)
        return false;

    const ssize_t size =
        pread(file, names, section.sh_size < sizeof names ? section.sh_size : sizeof names,
              (off_t)section.sh_offset);
    return size > 0 && memmem(names, (size_t)size, "_fatbin", sizeof "_fatbin");
}

static int look_into(struct dl_phdr_info *library, size_t size, void *state)
{
    const int file =
        open(*library->dlpi_name ? library->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    const bool has = file >= 0 && has_fatbin(file);

    (void)size, (void)state;
    if (file >= 0)
        close(file);
    return has;
}

bool ht_has_gpu_code(void)
{
    return dl_iterate_phdr(look_into, NULL);
}
