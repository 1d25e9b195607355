/* Where along its chain of parents a process got its variables. */
#ifndef HT_LAUNCH_ANCESTORS_H
#define HT_LAUNCH_ANCESTORS_H

#include <sys/types.h>

/* 0 if it is not known. */
pid_t ht_parent_of(pid_t process);

/* Those that were set last: the first that an ancestor lacks. Bit i of a set stands for names[i].
 */
unsigned ht_find_newest_variables(const char *const names[], int count, unsigned among);

#endif
