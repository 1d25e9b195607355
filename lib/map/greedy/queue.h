/* Vertices by gain, each operation in constant time whatever the weights.
 *
 * The buckets are spaced like floating-point numbers: small gains have one each, large ones share
 * theirs with those within 6%. The last to enter a bucket leaves it first, which keeps a run of
 * moves in one place. A bit for each bucket, and one for each word of those, finds the top. */
#ifndef HT_MAP_GREEDY_QUEUE_H
#define HT_MAP_GREEDY_QUEUE_H

#include <stdint.h>
#include <string.h>

#define HT_BUCKETS 2048

/* A vertex is in one queue at most, so queues may share their links. */
struct ht_queue_link {
    int next, previous; /* -1 at the ends */
    int bucket;
};

struct ht_queue {
    uint64_t used_words;
    uint64_t used[HT_BUCKETS / 64];
    int head[HT_BUCKETS]; /* valid where used */
};

static inline int ht_bucket_of(int64_t gain)
{
    float magnitude = (float)(2 * (gain < 0 ? -gain : gain) + 1);
    uint32_t bits;

    memcpy(&bits, &magnitude, sizeof bits);
    int rank = (int)(bits >> 19) - (127 << 4); /* the exponent and four more bits */
    return HT_BUCKETS / 2 + (gain < 0 ? -rank : rank);
}

static inline void ht_queue_clear(struct ht_queue *queue)
{
    for (; queue->used_words; queue->used_words &= queue->used_words - 1)
        queue->used[__builtin_ctzll(queue->used_words)] = 0;
}

/* The vertex of the highest gain; -1 if there is none. */
static inline int ht_queue_top(const struct ht_queue *queue)
{
    if (!queue->used_words)
        return -1;

    int word = 63 - __builtin_clzll(queue->used_words);
    return queue->head[word * 64 + 63 - __builtin_clzll(queue->used[word])];
}

static inline void ht_queue_insert(struct ht_queue *queue, struct ht_queue_link links[], int v,
                                   int bucket)
{
    unsigned word = (unsigned)bucket / 64;
    uint64_t bit = UINT64_C(1) << (unsigned)bucket % 64;
    int next = queue->used[word] & bit ? queue->head[bucket] : -1;

    links[v] = (struct ht_queue_link){next, -1, bucket};
    links[next].previous = v; /* links[-1] exists for this */
    queue->head[bucket] = v;
    queue->used[word] |= bit;
    queue->used_words |= UINT64_C(1) << word;
}

static inline void ht_queue_remove(struct ht_queue *queue, struct ht_queue_link links[], int v)
{
    struct ht_queue_link link = links[v];
    unsigned word = (unsigned)link.bucket / 64;
    uint64_t was_alone = (link.previous & link.next) < 0;

    links[link.next].previous = link.previous;
    *(link.previous < 0 ? &queue->head[link.bucket] : &links[link.previous].next) = link.next;
    queue->used[word] ^= was_alone << (unsigned)link.bucket % 64;
    queue->used_words ^= (uint64_t)!queue->used[word] << word;
}

#endif
