/* Runs a fuzz target once on each file of a folder, so that its inputs serve as tests. */
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int replay(const char *path)
{
    static uint8_t data[1 << 20];
    FILE *file = fopen(path, "rb");

    if (!file)
        return 1;
    size_t size = fread(data, 1, sizeof data, file);
    fclose(file);
    puts(path);
    fflush(stdout);
    return LLVMFuzzerTestOneInput(data, size);
}

int main(int argc, char **argv)
{
    char pattern[4096];
    glob_t inputs;
    int failures = 0;

    snprintf(pattern, sizeof pattern, "%s/*", argv[argc - 1]);
    if (glob(pattern, 0, NULL, &inputs) != 0)
        return EXIT_FAILURE;
    for (size_t i = 0; i < inputs.gl_pathc; i++)
        failures += replay(inputs.gl_pathv[i]) != 0;
    globfree(&inputs);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
