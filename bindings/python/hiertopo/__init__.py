"""Rank orders, splits and hierarchies that follow the machine.

Reports, mapping, machines and trees need no MPI. Any other name imports mpi4py.MPI when first used.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from ._library import (ArgumentError, Error, FileError, HintError, LimitError, MapperError,
                       MPIError, OptionError, OutOfMemoryError)
from ._library import lib as _lib
from .graph import Graph
from .machine import Device, Machine, Slots
from .mapping import Kept, MapReport, Plan, Prediction, RateSource, map, map_cost
from .reporting import Call, Efficiency, Finding, Report, report
from .tree import (Role, Tree, tree_knomial, tree_narray, tree_narray_contiguous,
                   tree_narray_knomial, tree_round_up)

__all__ = [
    "ArgumentError", "Call", "Device", "Efficiency", "Error", "FileError", "Finding", "Graph",
    "Hierarchy", "HintError", "Kept", "LimitError", "MPIError", "Machine", "MapReport",
    "MapperError", "Mode", "OptionError", "OutOfMemoryError", "Plan", "Prediction", "RateSource",
    "ReorderReport", "Report", "Role", "Slots", "Tree", "device_assign", "dims_create", "hier_comm",
    "machine_discover", "map", "map_cost", "migrate", "migrate_alloc", "reorder_cart",
    "reorder_cart_compute", "reorder_compute", "reorder_dist_graph", "reorder_dist_graph_adjacent",
    "reorder_new_rank", "reorder_old_rank", "reorder_query", "report", "split_by_hint",
    "split_by_info", "split_why_null", "tree_knomial", "tree_narray", "tree_narray_contiguous",
    "tree_narray_knomial", "tree_round_up",
]

__version__ = ".".join(str(_lib.hiertopo_version() // unit % 100) for unit in (10000, 100, 1))

if TYPE_CHECKING:
    from .hierarchy import Hierarchy, hier_comm
    from .reorder import (Mode, ReorderReport, dims_create, migrate, migrate_alloc, reorder_cart,
                          reorder_cart_compute, reorder_compute, reorder_dist_graph,
                          reorder_dist_graph_adjacent, reorder_new_rank, reorder_old_rank,
                          reorder_query)
    from .split import device_assign, machine_discover, split_by_hint, split_by_info, split_why_null
else:
    def _import_mpi_names() -> None:
        for module in ("hierarchy", "reorder", "split"):
            names = vars(importlib.import_module("." + module, __name__))
            globals().update({name: names[name] for name in __all__ if name in names})

    def __getattr__(name: str) -> object:
        if name not in _NAMES:
            raise AttributeError(f"module 'hiertopo' has no attribute '{name}'")
        if not _lib.HIERTOPO_WITH_MPI:
            raise ImportError(f"hiertopo.{name} needs MPI, and this hiertopo was built without it "
                              "(-Dmpi=none)")
        _import_mpi_names()
        return globals()[name]

    _NAMES = frozenset(__all__)
    if not _lib.HIERTOPO_WITH_MPI:
        __all__[:] = [name for name in __all__ if name in globals()]
    elif "mpi4py.MPI" in sys.modules:
        # A program that has started the wrong MPI learns so at once.
        _import_mpi_names()
