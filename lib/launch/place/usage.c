#include "launch/place/usage.h"

#include "base/integers.h"

static uint32_t key_of(uint64_t hash)
{
    return 1 + (uint32_t)(hash % ((UINT32_C(1) << HT_GPU_KEY_BITS) - 1));
}

uint32_t ht_key_of_gpu(const struct ht_device *gpu)
{
    return key_of(
        ht_hash_bytes(ht_hash((uint64_t)gpu->partition), gpu->bus_id, strlen(gpu->bus_id)));
}

uint32_t ht_key_of_entry(const char *entry)
{
    return key_of(ht_hash_bytes(0, entry, strlen(entry)));
}

void ht_usage_add_gpu(struct ht_usage *usage, uint32_t key)
{
    if (key && usage->gpu_user_count < HT_MAX_GPU_USERS)
        usage->gpu_users[usage->gpu_user_count++] = key;
}

int ht_usage_of_gpu(const struct ht_usage *usage, uint32_t key)
{
    int users = 0;

    for (int i = 0; i < usage->gpu_user_count; i++)
        users += usage->gpu_users[i] == key;
    return users;
}

int ht_usage_of_cpus(const struct ht_usage *usage, const struct ht_cpuset *cpus)
{
    int most = 0;

    for (int cpu = -1; (cpu = ht_cpuset_next(cpus, cpu)) >= 0;)
        most = usage->cpus[cpu] > most ? usage->cpus[cpu] : most;
    return most;
}
