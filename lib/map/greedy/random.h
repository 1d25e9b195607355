/* Seeded random numbers: the SplitMix64 sequence. */
#ifndef HT_MAP_GREEDY_RANDOM_H
#define HT_MAP_GREEDY_RANDOM_H

#include <stdint.h>

static inline uint64_t ht_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Scales 32 random bits to [0, bound). */
static inline int ht_scale_random(uint32_t bits, int bound)
{
    return (int)((uint64_t)bits * (uint64_t)bound >> 32);
}

static inline int ht_random_below(uint64_t *state, int bound)
{
    return ht_scale_random((uint32_t)ht_random(state), bound);
}

#endif
