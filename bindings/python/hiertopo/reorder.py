"""Rank orders that suit the machine, and moving data to follow them.

All calls are collective, but for the three that query a communicator.
"""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, cast

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, NDArray

from ._buffers import buffer, memory
from ._library import (check, ffi, from_struct, lib, new_struct, or_none, to_array, unmasked,
                       whole_numbers)
from ._mpi import Call, Info, handle, live_handle, pointer
from .mapping import Kept, Prediction, to_prediction


class Mode(IntEnum):
    """Which ranks did the mapping."""

    NONE = lib.HIERTOPO_MODE_NONE
    CENTRALIZED = lib.HIERTOPO_MODE_CENTRALIZED
    NODE = lib.HIERTOPO_MODE_NODE
    DISTRIBUTED = lib.HIERTOPO_MODE_DISTRIBUTED
    HOSTS = lib.HIERTOPO_MODE_HOSTS


@dataclass(frozen=True)
class ReorderReport:
    """The members are those of hiertopo_reorder_report. Without reordering the sums are None."""

    cost_before: int | None
    cost_after: int | None
    between_hosts_before: int | None
    between_hosts_after: int | None
    seconds: float
    mapper: str
    mode: Mode
    kept: Kept
    reason: str
    pinned: int
    pins_refused: int
    before: Prediction
    after: Prediction


def _ranks(ranks: ArrayLike | None, name: str) -> Any:
    return to_array([] if ranks is None else ranks, name)


def _weights(weights: Any, name: str, edges: Any) -> Any:
    if weights is None or weights is MPI.UNWEIGHTED:
        return lib.MPI_UNWEIGHTED
    array = to_array([] if weights is MPI.WEIGHTS_EMPTY else weights, name, len(edges))
    return array if len(array) else lib.MPI_WEIGHTS_EMPTY


def reorder_dist_graph_adjacent(
        comm: MPI.Comm, sources: ArrayLike | None, destinations: ArrayLike | None,
        sourceweights: ArrayLike | None = None, destweights: ArrayLike | None = None,
        info: Info = None, reorder: bool = True) -> MPI.Distgraphcomm:
    """As comm.Create_dist_graph_adjacent(). New rank k gets the lists that old rank k gave."""
    with Call(comm, info) as call:
        ins, outs = _ranks(sources, "sources"), _ranks(destinations, "destinations")
        values = (len(ins), ins, _weights(sourceweights, "sourceweights", ins),
                  len(outs), outs, _weights(destweights, "destweights", outs))
    new = MPI.Distgraphcomm()
    call.run(lib.hiertopo_reorder_dist_graph_adjacent, *values, call.info, bool(reorder),
             pointer(new))
    return new


def reorder_dist_graph(comm: MPI.Comm, sources: ArrayLike, degrees: ArrayLike,
                       destinations: ArrayLike, weights: ArrayLike | None = None,
                       info: Info = None, reorder: bool = True) -> MPI.Distgraphcomm:
    """As comm.Create_dist_graph(). New rank k gets the edges of vertex k."""
    with Call(comm, info) as call:
        vertices = _ranks(sources, "sources")
        counts = whole_numbers(degrees, "degrees", np.intc)
        ends = to_array(unmasked(destinations, "destinations"), "destinations",
                        int(counts.clip(min=0).sum()))
        values = (len(vertices), vertices, to_array(counts, "degrees", len(vertices)), ends,
                  _weights(weights, "weights", ends))
    new = MPI.Distgraphcomm()
    call.run(lib.hiertopo_reorder_dist_graph, *values, call.info, bool(reorder), pointer(new))
    return new


def reorder_compute(comm: MPI.Comm, destinations: ArrayLike, weights: ArrayLike | None = None,
                    info: Info = None) -> MPI.Intracomm:
    """A communicator in the new order, with no topology. Each edge is given at its source only."""
    with Call(comm, info) as call:
        ends = _ranks(destinations, "destinations")
        # mpi4py's constants are integers, which would pass for one edge's weight.
        if weights is MPI.UNWEIGHTED or weights is MPI.WEIGHTS_EMPTY:
            weights = None if weights is MPI.UNWEIGHTED else []
        values = len(ends), ends, to_array(weights, "weights", len(ends), "int64_t")
    new = MPI.Intracomm()
    call.run(lib.hiertopo_reorder_compute, *values, call.info, ffi.new("int *"), pointer(new))
    return new


def _periods(periods: ArrayLike | None, count: int) -> Any:
    flags = unmasked(False if periods is None else periods, "periods").astype(bool)
    return to_array(np.full(count, flags) if flags.ndim == 0 else flags, "periods", count)


def _grid(dims: ArrayLike, periods: ArrayLike | None, weights: ArrayLike | None) -> list[Any]:
    sizes = to_array(dims, "dims")
    return [len(sizes), sizes, _periods(periods, len(sizes)),
            to_array(weights, "weights", len(sizes), "int64_t")]


def reorder_cart(comm: MPI.Comm, dims: ArrayLike, periods: ArrayLike | None = None,
                 reorder: bool = True, *, weights: ArrayLike | None = None,
                 info: Info = None) -> MPI.Cartcomm:
    """As comm.Create_cart(). `weights` is what a cell sends to a neighbor, by dimension."""
    with Call(comm, info) as call:
        values = _grid(dims, periods, weights)
    new = MPI.Cartcomm()
    call.run(lib.hiertopo_reorder_cart_weighted, *values, call.info, bool(reorder), pointer(new))
    return new


def reorder_cart_compute(comm: MPI.Comm, dims: ArrayLike, periods: ArrayLike | None = None, *,
                         weights: ArrayLike | None = None, info: Info = None) -> MPI.Intracomm:
    """A communicator in the order of reorder_cart(), with no topology."""
    with Call(comm, info) as call:
        values = _grid(dims, periods, weights)
    new = MPI.Intracomm()
    call.run(lib.hiertopo_reorder_cart_compute, *values, call.info, ffi.new("int *"), pointer(new))
    return new


def dims_create(comm: MPI.Comm, dims: ArrayLike, periods: ArrayLike | None = None, *,
                extents: ArrayLike | None = None,
                info: Info = None) -> tuple[list[int], list[int]]:
    """The grid for a mesh of `extents` points, and its weights for reorder_cart().

    As in MPI.Compute_dims(), `dims` is their number, or a list whose zeros are filled in.
    """
    with Call(comm, info) as call:
        given = whole_numbers(dims, "dims", np.intc)
        sizes = to_array(given.copy() if np.ndim(dims) else np.zeros(given[0], np.intc), "dims")
        values = (len(sizes), to_array(extents, "extents", len(sizes), "int64_t"),
                  _periods(periods, len(sizes)))
        weights = ffi.new("int64_t[]", len(sizes))
    call.run(lib.hiertopo_dims_create, *values, call.info, sizes, weights)
    return list(sizes), list(weights)


def reorder_new_rank(comm: MPI.Comm, old_rank: int) -> int | None:
    """None if `comm` was not reordered, or holds no such process."""
    return or_none(lib.hiertopo_reorder_new_rank(live_handle(comm), old_rank))


def reorder_old_rank(comm: MPI.Comm, new_rank: int) -> int | None:
    """The reverse of reorder_new_rank()."""
    return or_none(lib.hiertopo_reorder_old_rank(live_handle(comm), new_rank))


def reorder_query(comm: MPI.Comm) -> ReorderReport:
    """What the call that made `comm` has achieved."""
    report = new_struct("hiertopo_reorder_report")
    check(lib.hiertopo_reorder_query(live_handle(comm), report))
    return from_struct(ReorderReport, report, cost_before=or_none, cost_after=or_none,
                       between_hosts_before=or_none, between_hosts_after=or_none, mode=Mode,
                       kept=Kept, before=to_prediction, after=to_prediction)


def _direction(back: bool) -> int:
    return int(lib.HIERTOPO_MIGRATE_BACK if back else lib.HIERTOPO_MIGRATE_FORWARD)


def migrate(comm: MPI.Comm, sendbuf: Any, recvbuf: Any, *, back: bool = False) -> None:
    """New rank k receives what old rank k sends, or with `back` the reverse."""
    with Call(comm) as call:
        values = *buffer(sendbuf), *buffer(recvbuf, writable=True)
    call.run(lib.hiertopo_migrate, _direction(back), *values)


def _masking(array: Any) -> dict[str, Any]:
    """The keywords that make a masked array of its data again; none for any other array."""
    if not isinstance(array, np.ma.MaskedArray):
        return {}
    return {"mask": array.mask, "fill_value": array.fill_value, "hard_mask": array.hardmask}


def migrate_alloc(comm: MPI.Comm, array: ArrayLike, *, back: bool = False) -> NDArray[Any]:
    """As migrate(), into a new array with the sender's shape, type and mask."""
    byte = handle(MPI.BYTE, MPI.Datatype)
    with Call(comm) as call:
        masking = _masking(array)
        array = np.asarray(array, order="C")
        source, dtype = memory(array, writable=False)
        label = pickle.dumps((array.shape, dtype, masking))
        room, size = ffi.new("char **"), ffi.new("MPI_Count *")
    call.run(lib.hiertopo_migrate_alloc, _direction(back), label, len(label), byte, room, size)
    with Call(comm) as call:
        shape, dtype, masking = pickle.loads(ffi.unpack(ffi.gc(room[0], lib.free), size[0]))
        result: NDArray[Any] = np.empty(shape, dtype)
        target, _ = memory(result, writable=True)
    call.run(lib.hiertopo_migrate, _direction(back), source, len(source), byte, target,
             len(target), byte)
    if masking:
        result = cast(Any, np.ma).MaskedArray(result, **masking)
    return result
