/* The GPUs that this process may use, as their runtimes would list them: those that the device
 * cgroup allows, and of these the ones that the vendors' variables name. */
#ifndef HT_MACHINE_DEVICES_VISIBLE_H
#define HT_MACHINE_DEVICES_VISIBLE_H

#include "machine/devices/device.h"

#define HT_SELECTOR_SIZE 64

struct ht_visible_gpu {
    int device;  /* an index of node->devices */
    int ordinal; /* the runtime's number for it in this process; HT_ABSENT if that is not certain */
    char uuid[HT_UUID_SIZE];
    char selector[HT_SELECTOR_SIZE]; /* what names it in its runtime's variable; may be empty */
};

/* How to choose among one runtime's GPUs. */
struct ht_runtime {
    const char *variable;       /* the one that takes the selectors */
    const char *inner_variable; /* one that is set too, and numbers what `variable` leaves */
    const char *order_variable; /* to be set to order_value, if the selectors need or allow it */
    const char *order_value;
    bool follows_list; /* its GPUs are numbered in the order of the variable */
    bool is_repeated;  /* the inner variable repeats the other, and so names the wrong GPUs */
};

struct ht_visible {
    int count;
    struct ht_visible_gpu gpus[HT_MAX_GPUS];
    struct ht_runtime runtimes[HT_DRIVER_LEVEL_ZERO + 1]; /* by driver */
    struct ht_hidden_gpus
        hidden;      /* those too that are visible, but that ranks had better not get */
    int most_listed; /* by any one runtime */
    /* The driver whose variable lists what are not known, whole GPUs; or HT_DRIVER_NONE. */
    int opaque_driver;
    /* Why a variable could not be tied to PCI devices, so that its runtime's GPUs are all hidden.
     * Empty otherwise. */
    char doubt[256];
    char remark[256]; /* why visible GPUs that could compute are hidden; may be empty */
    int unused_displays;
};

/* If `is_live` and the node is the machine that we run on, the kernel's drivers are asked too. */
void ht_visible_read(const struct ht_node *node, bool is_live, struct ht_visible *visible);

/* Likewise, but not of one vendor alone: the library tells its caller each GPU's vendor. */
void ht_visible_read_any_vendor(const struct ht_node *node, bool is_live,
                                struct ht_visible *visible);

/* The most devices that one GPU runtime would list in this process. Where the variables cannot be
 * tied to PCI devices, their entries are counted. */
int ht_count_visible_gpus(const struct ht_node *node, bool is_live);

/* Copies an entry of a list such as "0,1", if it has that one and `entry` is not NULL. Counts them.
 */
int ht_list_entry(const char *list, int index, char entry[HT_SELECTOR_SIZE]);

/* NULL if that device is not visible. */
const struct ht_visible_gpu *ht_visible_find(const struct ht_visible *visible, int device);

#endif
