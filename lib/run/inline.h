#ifndef HT_RUN_INLINE_H
#define HT_RUN_INLINE_H

#define HT_INLINE static inline __attribute__((always_inline))

#endif
