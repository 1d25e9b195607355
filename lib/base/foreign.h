/* What people give by mistake, or along with a file. */
#ifndef HT_BASE_FOREIGN_H
#define HT_BASE_FOREIGN_H

#include "base/reader.h"

/* Fails, naming it, if the text is another tool's file or a recording. The message ends with "not"
 * and `wanted`. */
int ht_refuse_foreign(const struct ht_reader *reader, const char *wanted);

/* For text that was copied from a terminal: drops colour codes, and blanks the lines of prompts. */
void ht_strip_terminal(char *text);

#endif
