/* The file that a recording goes to. All of this is for rank 0. */
#ifndef HT_RUN_TARGET_H
#define HT_RUN_TARGET_H

#include <stdbool.h>

/* Fails if the file cannot be written, or if it has anything else than a recording. */
int ht_target_check(const char *path);

/* Call before it is replaced. Should the process then exit with a failure, the recording that the
 * file has now is put back. Returns whether it has one. */
bool ht_target_guard(const char *path);

#endif
