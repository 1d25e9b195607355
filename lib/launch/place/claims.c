/* A claim is a POSIX read lock on one byte of a directory. Every user may take and see those, they
 * block nobody, and nothing is left to clean up. The byte's offset holds the host, the processor or
 * GPU, and the process. */
#include "launch/place/claims.h"

#include "base/integers.h"
#include "base/log.h"
#include "launch/ancestors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* Jobs with a private /tmp and /dev/shm share it, and programs have no cause to open it: closing it
 * would end their locks. */
#define DIRECTORY "/sys/dev"

/* Above those that shell scripts redirect. */
#define LOWEST_DESCRIPTOR 200

#define PROCESS_BITS 22
#define RESOURCE_BITS (HT_GPU_KEY_BITS + 1)
#define HOST_BITS (62 - RESOURCE_BITS - PROCESS_BITS)
#define MAX_ANCESTORS 64
#define TURN_SECONDS 5
#define RETRY_NANOSECONDS 1000000

struct reading {
    const struct ht_claims *claims;
    struct ht_usage *usage;
    int ancestor_count;
    pid_t ancestors[MAX_ANCESTORS];
};

/* Containers with names of their own are hosts of their own, and so is another described node. */
static off_t start_of(const struct ht_node *node)
{
    char name[256] = "";
    uint64_t hash = ht_hash((uint64_t)node->cpu_count);

    gethostname(name, sizeof name - 1);
    for (int d = 0; d < node->device_count; d++)
        if (node->devices[d].kind == HT_DEVICE_GPU && node->devices[d].partition == 0)
            hash = ht_hash(hash ^ ht_key_of_gpu(&node->devices[d]));
    hash = ht_hash_bytes(hash, name, strlen(name));
    return (off_t)(hash >> (64 - HOST_BITS) << (RESOURCE_BITS + PROCESS_BITS));
}

struct ht_claims ht_claims_open(const struct ht_node *node)
{
    int opened = open(DIRECTORY, O_RDONLY);
    int moved = opened < 0 ? -1 : fcntl(opened, F_DUPFD, LOWEST_DESCRIPTOR);

    if (opened < 0)
        ht_log("other jobs' cores and GPUs are unknown: " DIRECTORY ": %s", strerror(errno));
    if (moved >= 0)
        close(opened);
    return (struct ht_claims){moved >= 0 ? moved : opened, start_of(node)};
}

void ht_claims_await_turn(const struct ht_claims *claims)
{
    const struct timespec pause = {.tv_nsec = RETRY_NANOSECONDS};
    const double deadline = ht_now() + TURN_SECONDS;

    while (flock(claims->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
           ht_now() < deadline)
        nanosleep(&pause, NULL);
}

void ht_claims_end_turn(const struct ht_claims *claims)
{
    flock(claims->file, LOCK_UN);
}

static void count_claim(struct reading *reading, const struct flock *lock)
{
    const off_t resource = (lock->l_start - reading->claims->start) >> PROCESS_BITS;

    for (int i = 0; i < reading->ancestor_count; i++)
        if (reading->ancestors[i] == lock->l_pid)
            return;
    reading->usage->is_any = true;
    if (resource < HT_MAX_CPUS)
        reading->usage->cpus[resource]++;
    else
        ht_usage_add_gpu(reading->usage, (uint32_t)(resource - HT_MAX_CPUS));
}

/* The kernel names one lock of a range, and any one, so both sides are asked again. A longer lock
 * is none of ours, and hides what lies under it. */
static void read_range(struct reading *reading, off_t first, off_t end)
{
    while (first < end) {
        struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = end - first};

        if (fcntl(reading->claims->file, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK ||
            lock.l_len != 1)
            return;
        count_claim(reading, &lock);
        read_range(reading, first, lock.l_start);
        first = lock.l_start + 1;
    }
}

void ht_claims_read(const struct ht_claims *claims, struct ht_usage *usage)
{
    struct reading reading = {claims, usage, 0, {0}};

    for (pid_t above = getppid(); above > 0 && reading.ancestor_count < MAX_ANCESTORS;
         above = ht_parent_of(above))
        reading.ancestors[reading.ancestor_count++] = above;
    read_range(&reading, claims->start,
               claims->start + ((off_t)1 << (RESOURCE_BITS + PROCESS_BITS)));
}

static void claim(const struct ht_claims *claims, off_t resource)
{
    const struct flock lock = {.l_type = F_RDLCK,
                               .l_start = claims->start + (resource << PROCESS_BITS) + getpid(),
                               .l_len = 1};

    fcntl(claims->file, F_SETLK, &lock);
}

void ht_claims_make(const struct ht_claims *claims, const struct ht_cpuset *cpus, uint32_t gpu)
{
    for (int cpu = -1; (cpu = ht_cpuset_next(cpus, cpu)) >= 0;)
        claim(claims, cpu);
    if (gpu)
        claim(claims, HT_MAX_CPUS + (off_t)gpu);
}
