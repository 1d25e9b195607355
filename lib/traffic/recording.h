/* Recordings: traffic in a file of our own. */
#ifndef HT_TRAFFIC_RECORDING_H
#define HT_TRAFFIC_RECORDING_H

#include "traffic/traffic.h"

/* The version that the comments at the top of a text name; -1 if it is no recording. */
int ht_recording_version(const char *text);

/* A recording is a start, any number of parts in any order, and an end. So each rank can print its
 * own part, and the one that writes the file need not hold them all. At most one part has the
 * machine. The caller checks the stream for errors, as ht_outputs_commit() does. */
void ht_recording_write_start(int rank_count, FILE *file);
void ht_recording_write_part(const struct ht_traffic *part, FILE *file);
void ht_recording_write_end(FILE *file);

#endif
