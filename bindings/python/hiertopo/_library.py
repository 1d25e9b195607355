"""Errors, and the conversions between Python's values and the library's."""

from __future__ import annotations

import dataclasses
import os
from typing import Any, Callable, TypeVar, Union, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import ffi as ffi
from ._native import lib as lib

Text = Union[str, "os.PathLike[str]"]
Ints = NDArray[np.intc]
T = TypeVar("T")


class Error(Exception):
    """A call has failed. The message is the library's."""


class ArgumentError(Error, ValueError):
    """An argument is out of range, or unlike other ranks'."""


class OptionError(Error, ValueError):
    """An option is unknown or has a wrong value."""


class HintError(Error, ValueError):
    """A hint is unknown, malformed, or unlike other ranks'."""


class FileError(Error, OSError):
    """A file cannot be read, is malformed, or does not fit the job."""


class LimitError(Error, OverflowError):
    """A size or a sum is past a documented limit."""


class OutOfMemoryError(Error, MemoryError):
    """Allocation has failed."""


class MapperError(Error, RuntimeError):
    """A mapper has failed."""


class MPIError(Error, RuntimeError):
    """An MPI call has failed."""


_ERRORS: dict[int, type[Error]] = {
    lib.HIERTOPO_ERR_ARG: ArgumentError,
    lib.HIERTOPO_ERR_NOMEM: OutOfMemoryError,
    lib.HIERTOPO_ERR_MPI: MPIError,
    lib.HIERTOPO_ERR_OPTION: OptionError,
    lib.HIERTOPO_ERR_FILE: FileError,
    lib.HIERTOPO_ERR_HINT: HintError,
    lib.HIERTOPO_ERR_LIMIT: LimitError,
    lib.HIERTOPO_ERR_MAPPER: MapperError,
}


class Immutable:
    """Owns an object of the library. It never changes, so it serves as its own copy."""

    _handle: Any

    def __copy__(self: T) -> T:
        return self

    def __deepcopy__(self: T, memo: object) -> T:
        return self

    def __reduce__(self) -> Any:
        raise TypeError(f"a hiertopo.{type(self).__name__} cannot be pickled; send what it was "
                        "made from, or a plan's mapping and report")


def check(status: int) -> None:
    if status != lib.HIERTOPO_SUCCESS:
        raise _ERRORS.get(status, Error)(from_text(lib.hiertopo_last_error()))


def create(kind: str, release: Callable[..., None], call: Callable[..., int], *values: Any) -> Any:
    """What a constructor leaves in its last argument. It is released with its last reference."""
    result = ffi.new(f"{kind} **")
    check(call(*values, result))
    return ffi.gc(result[0], release) if result[0] else None


def from_text(text: Any) -> str:
    return str(ffi.string(text), "utf-8", "replace")


def to_text(text: Text | None) -> Any:
    if text is None:
        return ffi.NULL
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ArgumentError(f"{text!r} has a NUL character")
    return ffi.new("char[]", encoded)


def to_int(number: int) -> int:
    """Fails now if C could not take it."""
    return int(ffi.new("int *", number)[0])


def or_none(number: int) -> int | None:
    return None if number == lib.HIERTOPO_NONE else number


def found(number: int, what: str) -> int:
    if number == lib.HIERTOPO_NONE:
        raise IndexError(f"there is no {what}")
    return number


def choice(prefix: str, name: str, choices: tuple[str, ...]) -> int:
    """The value of one of an enum's members."""
    if name not in choices:
        raise OptionError(f"the {prefix} {name!r} is none of {', '.join(choices)}")
    return int(getattr(lib, f"HIERTOPO_{prefix}_{name}".upper().replace("-", "_")))


def with_mask(values: Any) -> Any:
    """As a masked array if it is one, or a list of such rows, whose masks np.asarray() drops."""
    rows = values if isinstance(values, (list, tuple)) else [values]
    if any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, rows))):
        return cast(Any, np.ma).asarray(values)
    return np.asarray(values)


def unmasked(values: Any, name: str) -> NDArray[Any]:
    """A plain array, provided that no entry is masked: what lies under a mask is no value."""
    if type(values) is np.ndarray:
        return values
    array = with_mask(values)
    # By bytes, since the mask of a structured array has no any().
    if isinstance(array, np.ma.MaskedArray) and b"\1" in array.mask.tobytes():
        raise ArgumentError(f"{name} cannot have masked entries; give .filled(VALUE) or .data")
    return np.asarray(array)


def _is_whole(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "f":
        return bool(np.isfinite(array).all() and (array == np.trunc(array)).all())
    return array.dtype.kind in "iu"


def whole_numbers(values: ArrayLike, name: str, dtype: Any) -> NDArray[Any]:
    """A contiguous array, which is copied only if need be. No value is changed."""
    array = unmasked(values, name)
    if array.size and not np.can_cast(array.dtype, dtype):
        if not _is_whole(array):
            raise ArgumentError(f"{name} must be whole numbers")
        if int(array.min()) < np.iinfo(dtype).min or int(array.max()) > np.iinfo(dtype).max:
            raise LimitError(f"{name} must fit into {np.iinfo(dtype).bits} bits")
    return np.ascontiguousarray(array, dtype)


def to_array(values: ArrayLike | None, name: str, length: int | None = None,
             kind: str = "int") -> Any:
    """A C array of `kind`, which keeps its memory alive; NULL for None, if the length is known."""
    if values is None and length is not None:
        return ffi.NULL
    array = whole_numbers(cast(ArrayLike, values), name, np.intc if kind == "int" else np.int64)
    if array.ndim != 1:
        raise ArgumentError(f"{name} must have one dimension, not {array.ndim}")
    if length not in (None, len(array)):
        raise ArgumentError(f"{name} must have {length} entries, not {len(array)}")
    return ffi.from_buffer(f"{kind}[]", array)


def new_ints(count: int) -> tuple[Ints, Any]:
    """An array, and the same for C to fill."""
    array = np.empty(count, np.intc)
    return array, ffi.from_buffer("int[]", array)


def new_struct(kind: str, **members: Any) -> Any:
    """The caller keeps alive what the members point to."""
    return ffi.new(f"{kind} *", {"size": ffi.sizeof(kind), **members})


def from_struct(cls: type[T], struct: Any, **converters: Callable[[Any], Any]) -> T:
    """A dataclass from the members of the same names. Strings need no converter."""
    def convert(value: Any) -> Any:
        return from_text(value) if isinstance(value, ffi.CData) else value

    return cls(**{field.name: converters.get(field.name, convert)(getattr(struct, field.name))
                  for field in dataclasses.fields(cast(Any, cls))})
