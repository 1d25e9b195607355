"""mpi4py's objects as the library's handles. Importing this fails if they are of another MPI."""

from __future__ import annotations

from typing import Any, Mapping, Union

import numpy as np
from mpi4py import MPI

from ._library import ArgumentError, check, ffi, from_text, lib
from .machine import Option, option_text

Info = Union[MPI.Info, Mapping[str, Option], None]

_POINTERS: dict[type, Any] = {kind: ffi.typeof(f"MPI_{kind.__name__} *")
                              for kind in (MPI.Comm, MPI.Info, MPI.Datatype, MPI.Op)}


def pointer(value: Any, kind: type = MPI.Comm) -> Any:
    """To the handle inside the object, which must outlive it."""
    if not isinstance(value, kind):
        raise TypeError(f"an MPI.{kind.__name__} is needed, not {type(value).__name__}")
    return ffi.cast(_POINTERS[kind], MPI._addressof(value))


def handle(value: Any, kind: type = MPI.Comm) -> Any:
    return pointer(value, kind)[0]


def _require_same_mpi() -> None:
    """Two copies of one MPI may have equal handles, but only one of them gets started."""
    started = ffi.new("int *")
    if (MPI._sizeof(MPI.Comm) == ffi.sizeof("MPI_Comm")
            and handle(MPI.COMM_WORLD) == lib.MPI_COMM_WORLD
            and lib.MPI_Initialized(started) == 0 and bool(started[0]) == MPI.Is_initialized()):
        return
    name, version = MPI.get_vendor()
    raise ImportError(
        f"mpi4py runs on {name} {'.'.join(map(str, version))}, but hiertopo was built for another "
        f"MPI library, with the {from_text(lib.BUILT_FOR)} ABI; build both on the same MPI")


_require_same_mpi()


def refuse_after_finalize() -> None:
    """MPI would abort the program."""
    if MPI.Is_finalized():
        raise ArgumentError("called after MPI_Finalize")


def live_handle(comm: MPI.Comm) -> Any:
    """Of a communicator that MPI may be asked about. One of a session needs no MPI_Init."""
    value = handle(comm)
    refuse_after_finalize()
    if not MPI.Is_initialized() and comm in (MPI.COMM_WORLD, MPI.COMM_SELF, MPI.COMM_NULL):
        raise ArgumentError("called before MPI_Init")
    return value


def is_intracomm(comm: MPI.Comm) -> bool:
    """The library refuses any other locally, and says why."""
    return MPI.Is_initialized() and bool(comm) and not comm.Is_inter()


class Call:
    """A collective call. Its arguments are converted within `with`, at whose end the ranks agree,
    so that one rank's wrong argument does not leave the others waiting."""

    def __init__(self, comm: MPI.Comm, info: Info = None) -> None:
        _require_same_mpi()
        self._comm, self._handle = comm, live_handle(comm)
        self._given, self._own = info, MPI.Info()
        self.info: Any = None

    def __enter__(self) -> Call:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self.info = self._convert_info()
        except Exception as info_error:
            self._agree(error or info_error)
            raise
        self._agree(error)

    def _convert_info(self) -> Any:
        if not isinstance(self._given, Mapping):
            return handle(MPI.INFO_NULL if self._given is None else self._given, MPI.Info)
        self._own = MPI.Info.Create()
        for key, value in self._given.items():
            if value is not None:
                self._own.Set(key, option_text(value))
        return handle(self._own, MPI.Info)

    def _agree(self, error: BaseException | None) -> None:
        message = None
        if is_intracomm(self._comm):
            first = np.array([self._comm.rank if error else self._comm.size], np.intc)
            self._comm.Allreduce(MPI.IN_PLACE, first, MPI.MIN)
            if first[0] < self._comm.size:
                message = self._comm.bcast(f"rank {first[0]}: {error}", first[0])
        if error or message:
            self._free_info()
        if message and not error:
            raise ArgumentError(message)

    def _free_info(self) -> None:
        if self._own:
            self._own.Free()

    def run(self, function: Any, *values: Any) -> None:
        """The communicator is the function's first argument."""
        try:
            check(function(self._handle, *values))
        finally:
            self._free_info()
