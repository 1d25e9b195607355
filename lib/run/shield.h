#ifndef HT_RUN_SHIELD_H
#define HT_RUN_SHIELD_H

/* Runs work of ours in the caller's thread, whose stack may be small, and whose floating-point
 * traps may be on. The work gets a stack of its own, the C locale and no traps, and leaves the
 * floating-point flags and errno as they were. */
void ht_shielded(void work(void *), void *argument);

#endif
