/* Stands between the statically linked library and libc's heap, through the linker's --wrap. */
#ifndef TEST_FAILING_HEAP_H
#define TEST_FAILING_HEAP_H

#include <stdbool.h>

/* Starts counting blocks, and fails the allocation of that index; none if it is negative. */
void heap_arm(long index);

/* Whether that allocation was reached. Sets *leaked to the blocks taken and not freed. */
bool heap_disarm(long *leaked);

#endif
