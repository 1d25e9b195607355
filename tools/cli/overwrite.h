/* Which files a command may replace: none that it reads, and only those of the kind that it writes.
 * A NULL path, or "-", is standard output. */
#ifndef HT_TOOLS_OVERWRITE_H
#define HT_TOOLS_OVERWRITE_H

#include "cli/command.h"
#include "launch/files/files.h"

int ht_check_no_input_is(const struct ht_arguments *arguments, const char *output);

int ht_check_launch_file(const char *path, enum ht_format format);
int ht_check_picture(const char *path);
int ht_check_report_page(const char *path);

/* A job that was started without its launcher has one host, or one rank. These two do not let that
 * replace what a larger one wrote. */
int ht_check_probe_file(const char *path, int hosts);
int ht_check_saved_folder(const struct ht_arguments *arguments, const char *folder,
                          const hiertopo_machine *machine);

#endif
