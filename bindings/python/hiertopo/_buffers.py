"""Buffers, as mpi4py's methods with capital letters take them."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

from ._library import ArgumentError, ffi, lib, to_array, unmasked
from ._mpi import handle, refuse_after_finalize

_DATATYPES = {
    "?": MPI.C_BOOL, "S": MPI.CHAR, "b": MPI.SIGNED_CHAR, "B": MPI.UNSIGNED_CHAR,
    "h": MPI.SHORT, "H": MPI.UNSIGNED_SHORT, "i": MPI.INT, "I": MPI.UNSIGNED,
    "l": MPI.LONG, "L": MPI.UNSIGNED_LONG, "q": MPI.LONG_LONG, "Q": MPI.UNSIGNED_LONG_LONG,
    "f": MPI.FLOAT, "d": MPI.DOUBLE, "g": MPI.LONG_DOUBLE,
    "F": MPI.C_FLOAT_COMPLEX, "D": MPI.C_DOUBLE_COMPLEX, "G": MPI.C_LONG_DOUBLE_COMPLEX,
}


class Buffer(NamedTuple):
    """Three of a C function's arguments."""

    address: Any
    items: int
    datatype: Any


class Vector(NamedTuple):
    """Four of them. For alltoallw the datatype is an array too."""

    address: Any
    counts: Any
    displacements: Any
    datatype: Any


def _special(spec: Any) -> Any:
    """The address for a buffer that is none, or None."""
    if spec is None or spec is MPI.IN_PLACE:
        return ffi.NULL if spec is None else lib.MPI_IN_PLACE
    return None


def memory(value: Any, writable: bool) -> tuple[Any, np.dtype[Any]]:
    """Its bytes, which stay alive with the result, and the type of its items."""
    refuse_after_finalize()
    array = unmasked(value if isinstance(value, np.ndarray) else memoryview(value), "a buffer")
    if array.dtype.hasobject:
        raise ArgumentError("a buffer cannot hold Python objects")
    if not array.flags.forc:
        raise ArgumentError("a buffer must be contiguous")
    if writable and not array.flags.writeable:
        raise ArgumentError("a receive buffer must be writable")
    return ffi.from_buffer(array.ravel("K").view(np.uint8)), array.dtype


def _datatype(dtype: np.dtype[Any]) -> MPI.Datatype:
    if not dtype.isnative or dtype.char not in _DATATYPES:
        raise ArgumentError(f"MPI has no datatype for {dtype}; give [buffer, datatype]")
    return _DATATYPES[dtype.char]


def _take_apart(spec: Any, writable: bool) -> tuple[Any, list[Any], MPI.Datatype]:
    """The memory, the datatype, and what stands between them."""
    value, *rest = spec if isinstance(spec, (list, tuple)) else [spec]
    address, dtype = memory(value, writable)
    if rest and isinstance(rest[-1], MPI.Datatype):
        return address, rest[:-1], rest[-1]
    if rest and isinstance(rest[-1], str):
        return address, rest[:-1], _datatype(np.dtype(rest[-1]))
    return address, rest, _datatype(dtype)


def _even_count(address: Any, datatype: MPI.Datatype, blocks: int) -> int:
    count, left = divmod(len(address), max(datatype.extent, 1) * blocks)
    if left:
        raise ArgumentError(f"a buffer of {len(address)} bytes cannot be cut into {blocks} "
                            f"block(s) of items of {datatype.extent} bytes")
    return count


def _check_room(address: Any, start: int, count: int, datatype: MPI.Datatype) -> None:
    """`start` is in bytes."""
    lower, extent = datatype.Get_true_extent()
    stride = (count - 1) * datatype.extent
    if count > 0 and (start + lower + min(stride, 0) < 0
                      or start + lower + max(stride, 0) + extent > len(address)):
        raise ArgumentError(f"{count} items from byte {start} on do not fit into a buffer of "
                            f"{len(address)} bytes")


def buffer(spec: Any, *, writable: bool = False, blocks: int = 1) -> Buffer:
    """BUFFER, or [BUFFER, COUNT, DATATYPE] with either left out. The count is each block's."""
    if _special(spec) is not None:
        return Buffer(_special(spec), 0, handle(MPI.BYTE, MPI.Datatype))
    address, rest, datatype = _take_apart(spec, writable)
    if len(rest) > 1 or (rest and rest[0] is not None and np.ndim(rest[0]) > 0):
        raise ArgumentError("a buffer is given as [buffer, count, datatype]")
    count = rest[0].__index__() if rest and rest[0] is not None else _even_count(
        address, datatype, blocks)
    _check_room(address, 0, count * blocks, datatype)
    return Buffer(address, count, handle(datatype, MPI.Datatype))


def _counts_and_displacements(rest: Sequence[Any]) -> tuple[Any, Any]:
    """As in mpi4py, a tuple of two is the pair, and a list is the counts."""
    if len(rest) == 1 and isinstance(rest[0], tuple) and len(rest[0]) == 2:
        rest = rest[0]
    if len(rest) > 2:
        raise ArgumentError("a buffer is given as [buffer, counts, displacements, datatype]")
    counts, displacements = [*rest, None, None][:2]
    return counts, displacements


def _running_sum(counts: Any) -> NDArray[np.int64]:
    sizes = np.frombuffer(ffi.buffer(counts), np.intc).astype(np.int64)
    return sizes.cumsum() - sizes


def vector(spec: Any, blocks: int, *, writable: bool = False) -> Vector:
    """[BUFFER, COUNTS, DISPLACEMENTS, DATATYPE]. Blocks are equal and adjacent by default."""
    if _special(spec) is not None:
        return Vector(_special(spec), ffi.NULL, ffi.NULL, handle(MPI.BYTE, MPI.Datatype))
    address, rest, datatype = _take_apart(spec, writable)
    counts, starts = _counts_and_displacements(rest)
    if counts is None:
        counts = _even_count(address, datatype, blocks)
    counts = to_array(np.full(blocks, counts) if np.ndim(counts) == 0 else counts, "counts", blocks)
    starts = to_array(_running_sum(counts) if starts is None else starts, "displacements", blocks)

    # Only the blocks at the two ends can stick out.
    sizes, firsts = (np.frombuffer(ffi.buffer(array), np.intc) for array in (counts, starts))
    if (sizes > 0).any():
        first = int(firsts[sizes > 0].min())
        end = int(np.add(firsts, sizes, dtype=np.int64)[sizes > 0].max())
        _check_room(address, first * datatype.extent, end - first, datatype)
    return Vector(address, counts, starts, handle(datatype, MPI.Datatype))


def typed_vector(spec: Any, blocks: int, *, writable: bool = False) -> Vector:
    """[BUFFER, COUNTS, DISPLACEMENTS, DATATYPES], with the displacements in bytes."""
    if _special(spec) is not None:
        return Vector(_special(spec), ffi.NULL, ffi.NULL, ffi.NULL)
    if not isinstance(spec, (list, tuple)) or len(spec) < 3:
        raise ArgumentError("a buffer is given as [buffer, counts, displacements, datatypes]")
    value, *rest, datatypes = spec
    counts, starts = _counts_and_displacements(rest)
    if counts is None or starts is None or len(datatypes) != blocks:
        raise ArgumentError(f"a buffer needs {blocks} counts, displacements and datatypes")
    result = Vector(memory(value, writable)[0], to_array(counts, "counts", blocks),
                    to_array(starts, "displacements", blocks),
                    [handle(datatype, MPI.Datatype) for datatype in datatypes])
    for count, start, datatype in zip(result.counts, result.displacements, datatypes):
        _check_room(result.address, start, count, datatype)
    return result
