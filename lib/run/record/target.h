/* The file that a recording goes to. All of this is for rank 0. */
#ifndef HT_RUN_TARGET_H
#define HT_RUN_TARGET_H

#include <stdbool.h>

/* Borrows the path. Fails if the file cannot be written, or has anything else than a recording and
 * is not ours in any case. */
int ht_target_open(const char *path, bool is_ours);

/* Where a snapshot goes: beside the file, if that has the recording of a whole run. */
int ht_target_for_snapshot(const char **path);

/* Where the whole run goes. Should the process then exit with a failure, the recording of an
 * earlier run is put back. */
int ht_target_for_end(bool has_traffic, const char **path);

/* Once the whole run is written. */
void ht_target_remove_snapshot(void);

/* Likewise. Fails for a device or a pipe. */
int ht_target_for_reading(const char **path);

#endif
