"""Who talks to whom, and how much."""

from __future__ import annotations

import math
import os
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import (ArgumentError, Immutable, Ints, Text, create, ffi, lib, new_struct, to_array,
                       to_text, with_mask)

# Fractions are scaled to whole numbers that add up to 10^11 or more, as those of a file are.
_DIGITS = 11


def _entries(matrix: Any, merge: bool) -> tuple[int, NDArray[Any], NDArray[Any], NDArray[Any]]:
    """SciPy may store an entry in several parts, which add up. `merge` makes them one."""
    if isinstance(matrix, (str, os.PathLike)):
        raise TypeError("Graph() takes a matrix; Graph.read() takes a path")
    is_sparse = hasattr(matrix, "tocoo")
    matrix = matrix if is_sparse else np.asarray(cast(Any, np.ma).filled(with_mask(matrix), 0))
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ArgumentError(f"traffic is a square matrix, not one of shape {matrix.shape}")
    if is_sparse:
        matrix = matrix.tocoo(copy=False)
        if merge:
            matrix = matrix.tocsr().tocoo(copy=False)
        return matrix.shape[0], matrix.row, matrix.col, matrix.data
    rows, columns = np.nonzero(matrix)
    return len(matrix), rows, columns, matrix[rows, columns]


def _amounts(values: NDArray[Any], is_diagonal: NDArray[np.bool_]) -> tuple[NDArray[Any], float]:
    """Whole numbers, and what the values were multiplied by."""
    if values.dtype.kind not in "biufc":
        raise ArgumentError(f"traffic is a matrix of numbers, not of {values.dtype}")
    if values.dtype.kind == "c" or not values.min(initial=0) >= 0:
        raise ArgumentError("the matrix has negative, complex or missing values, which are no "
                            "traffic; pattern=True counts 1 for each entry")
    if values.dtype.kind != "f":
        return values, 1
    # What ranks send to themselves costs nothing, and must not round the rest away.
    values = np.where(is_diagonal, 0, values)
    total = float(values.sum(dtype=np.float64))
    if not math.isfinite(total):
        raise ArgumentError("the matrix's values add up to infinity")
    if total < 2.0**63:
        whole = values.astype(np.int64)
        if np.array_equal(whole, values):
            return whole, 1
    scale = 10.0 ** min(_DIGITS - math.floor(math.log10(total)), 308)
    return np.rint(np.multiply(values, scale, dtype=np.float64)).astype(np.int64), scale


class Graph(Immutable):
    """Traffic between ranks. It never changes."""

    scale: float
    """What the amounts were multiplied by, to make them whole numbers; mostly 1."""

    def __init__(self, matrix: Any, *, pattern: bool = False) -> None:
        """From a SciPy sparse matrix or a dense one, whose entry (i, j) is what i sends to j.

        With `pattern`, each entry counts 1, as for a solver's matrix. A masked entry is none.
        """
        size, rows, columns, values = _entries(matrix, merge=pattern)
        amounts, scale = (None, 1.0) if pattern else _amounts(values, rows == columns)
        self._take(Graph.from_edges(size, rows, columns, amounts)._handle, scale)

    def _take(self, handle: Any, scale: float = 1, title: str | None = None) -> Graph:
        self._handle = handle
        self._title = title
        self.scale = scale
        return self

    @classmethod
    def from_edges(cls, size: int, sources: ArrayLike, destinations: ArrayLike,
                   weights: ArrayLike | None = None, messages: ArrayLike | None = None, *,
                   directed: bool = True) -> Graph:
        """From arrays of whole numbers, one entry for each edge. Repeated edges add up."""
        ends = to_array(sources, "sources")
        values = [ends, to_array(destinations, "destinations", len(ends)),
                  to_array(weights, "weights", len(ends), "int64_t")]
        if directed:
            values.append(to_array(messages, "messages", len(ends), "int64_t"))
        elif messages is not None:
            raise ArgumentError("only directed edges have messages")
        call = lib.hiertopo_graph_create_directed if directed else lib.hiertopo_graph_create
        handle = create("hiertopo_graph", lib.hiertopo_graph_free, call, size, len(ends), *values)
        return cls.__new__(cls)._take(handle)

    @classmethod
    def read(cls, path: Text, *, format: str = "auto", pattern: bool = False,
             ranks: int = 0) -> Graph:
        """From a recording, any other file that `hiertopo map` reads, or a named pattern.

        For a pattern such as "grid:0x0", `ranks` fills the sizes of 0.
        """
        name = to_text(format)
        options = new_struct("hiertopo_traffic_options", format=name, pattern=pattern, ranks=ranks)
        handle = create("hiertopo_graph", lib.hiertopo_graph_free, lib.hiertopo_traffic_read,
                        to_text(path), options)
        return cls.__new__(cls)._take(handle, lib.hiertopo_traffic_scale(handle),
                                      os.path.basename(path))

    def __len__(self) -> int:
        return int(lib.hiertopo_graph_vertex_count(self._handle))

    def __repr__(self) -> str:
        return f"<hiertopo.Graph of {len(self)} ranks>"

    def neighbors(self, vertex: int) -> tuple[Ints, NDArray[np.int64]]:
        """A vertex's peers, ascending, and the scaled traffic with each in both directions."""
        if not 0 <= vertex < len(self):
            raise IndexError(f"there is no vertex {vertex}")
        peers, weights = ffi.new("const int **"), ffi.new("const int64_t **")
        count = lib.hiertopo_graph_neighbors(self._handle, vertex, peers, weights)
        return (np.array(ffi.unpack(peers[0], count) if count else [], np.intc),
                np.array(ffi.unpack(weights[0], count) if count else [], np.int64))
