#ifndef HT_RUN_DISK_H
#define HT_RUN_DISK_H

#include <stdint.h>

/* Not negative. It differs between ranks whose working directories are on their hosts' own disks,
 * so that a rank which changed host would not find its files. It writes nothing. */
int64_t ht_disk_identify(void);

#endif
