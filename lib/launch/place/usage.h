/* How many processes have each of a host's processors and GPUs. */
#ifndef HT_LAUNCH_PLACE_USAGE_H
#define HT_LAUNCH_PLACE_USAGE_H

#include "machine/devices/device.h"

#define HT_GPU_KEY_BITS 22
#define HT_MAX_GPU_USERS 1024 /* further ones are not counted */

/* Plain data. GPUs go by keys, since a MIG instance has only its name. */
struct ht_usage {
    bool is_any;
    int cpus[HT_MAX_CPUS]; /* by number */
    int gpu_user_count;
    uint32_t gpu_users[HT_MAX_GPU_USERS]; /* the key of each one's GPU */
};

/* Neither is 0, which stands for no GPU. */
uint32_t ht_key_of_gpu(const struct ht_device *gpu);
uint32_t ht_key_of_entry(const char *entry);

void ht_usage_add_gpu(struct ht_usage *usage, uint32_t key);
int ht_usage_of_gpu(const struct ht_usage *usage, uint32_t key);

/* The most on any one of the processors. */
int ht_usage_of_cpus(const struct ht_usage *usage, const struct ht_cpuset *cpus);

#endif
