#ifndef HT_RUN_INLINE_H
#define HT_RUN_INLINE_H

#define HT_INLINE static inline __attribute__((always_inline))

/* Lays the code out for a program that is bound by its messages' latency. */
#define HT_USUALLY(condition) __builtin_expect(!!(condition), 1)
#define HT_RARELY(condition) __builtin_expect(!!(condition), 0)

#endif
