#ifndef HT_RUN_GPU_RUNTIME_H
#define HT_RUN_GPU_RUNTIME_H

/* The number of a GPU runtime that this process has loaded, or 0. Cheap while no library is added.
 */
int ht_gpu_runtime(void);
const char *ht_gpu_runtime_name(int number);

#endif
