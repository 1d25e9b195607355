/* Prints what the launcher tells this process: rank, size, local rank, local size and key. */
#include "launch/launcher.h"

#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    const struct ht_launch launch = ht_launch_ask();

    printf("%d %d %d %d %" PRIu64 "\n", launch.rank, launch.size, launch.local_rank,
           launch.local_size, launch.key);
    return 0;
}
