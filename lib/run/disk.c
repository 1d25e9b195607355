#include "run/disk.h"

#include "base/alloc.h"
#include "base/integers.h"
#include "base/reader.h"

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* FUSE is mostly such a file system too, as for DAOS and GlusterFS. */
static bool is_on_network(void)
{
    static const uint32_t kinds[] = {
        0x6969,     /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0xaad7aaea, /* PanFS */
        0x18031977, /* WekaFS */
        0x00c36400, /* Ceph */
        0x20030528, /* OrangeFS */
        0x3e3f,     /* Cray's DVS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB 2 */
        0x5346414f, /* AFS */
        0x01021997, /* 9P */
        0x01161970, /* GFS2 */
        0x7461636f, /* OCFS2 */
        0x65735546, /* FUSE */
    };
    struct statfs system;

    if (statfs(".", &system) != 0)
        return false;
    for (size_t i = 0; i < HT_COUNT(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* Containers on one kernel may be hosts of their own, and yet share a disk. */
int64_t ht_disk_identify(void)
{
    char kernel[64] = "";
    struct stat folder = {0};

    if (is_on_network())
        return 0;
    ht_read_start("/proc/sys/kernel/random/boot_id", kernel, sizeof kernel);
    stat(".", &folder);
    return (int64_t)(ht_hash_bytes(ht_hash(folder.st_dev) ^ folder.st_ino, kernel, sizeof kernel) >>
                     1);
}
