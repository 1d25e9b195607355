/* Where along its chain of parents a process got its variables. */
#ifndef HT_LAUNCH_ANCESTORS_H
#define HT_LAUNCH_ANCESTORS_H

/* Those that were set last: the first that an ancestor lacks. Bit i of a set stands for names[i].
 */
unsigned ht_find_newest_variables(const char *const names[], int count, unsigned among);

#endif
