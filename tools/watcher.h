#ifndef HT_TOOLS_WATCHER_H
#define HT_TOOLS_WATCHER_H

/* Leaves a process behind that warns if this one ends without having reached the wrappers. Nothing
 * within the program could: it may be static, or a script may have replaced LD_PRELOAD. The watcher
 * is no child of the program, and ends at MPI_Init. Before Linux 5.3 there is none. */
void ht_watcher_start(const char *program);

#endif
