/* From the flags that count hosts, ranks and cores to the text of a placement file. */
#ifndef HT_TOOLS_LAYOUT_H
#define HT_TOOLS_LAYOUT_H

#include "base/reader.h"
#include "cli/command.h"

/* `ranks` is how many there must be, or 0. `text` is open only on success. */
int ht_layout_write(const struct ht_arguments *arguments, int ranks, struct ht_reader *text,
                    bool *unnamed);

#endif
