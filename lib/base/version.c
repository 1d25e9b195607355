#include <hiertopo/version.h>

int hiertopo_version(void)
{
    return HIERTOPO_VERSION;
}
