/* Devices and placing, for all hosts of a described job. */
#ifndef HT_LAUNCH_PLACE_MACHINE_H
#define HT_LAUNCH_PLACE_MACHINE_H

#include "machine/machine.h"

/* Follows the option `nics`, and lets this process's visible-device variables count for all ranks.
 */
void ht_machine_hide_devices(hiertopo_machine *machine);

/* Binds ranks as `hiertopo run --place` would, and shares the devices out again. A host whose ranks
 * have bindings of their own keeps them, unless `unbind` is set. `cores` a rank may be 0. */
int ht_machine_place(hiertopo_machine *machine, int cores, bool unbind);

#endif
