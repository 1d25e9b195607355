/* All of libhiertopo. */
#ifndef HIERTOPO_HIERTOPO_H
#define HIERTOPO_HIERTOPO_H

#include <hiertopo/machine.h>
#include <hiertopo/map.h>
#include <hiertopo/report.h>
#include <hiertopo/status.h>
#include <hiertopo/traffic.h>
#include <hiertopo/tree.h>
#include <hiertopo/version.h>

#if HIERTOPO_WITH_MPI
#include <hiertopo/cart.h>
#include <hiertopo/coll.h>
#include <hiertopo/device.h>
#include <hiertopo/discover.h>
#include <hiertopo/hier.h>
#include <hiertopo/migrate.h>
#include <hiertopo/reorder.h>
#include <hiertopo/split.h>
#endif

#endif
