"""Where the ranks of a job are."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Mapping, Union

from numpy.typing import ArrayLike

from ._library import (ArgumentError, Immutable, Ints, OptionError, Text, check, choice, create,
                       ffi, found, from_struct, from_text, lib, new_ints, new_struct, or_none,
                       to_array, to_text, unmasked)

Option = Union[Text, int, bool, None]

# A machine would accept these, and they would have no effect.
_OPTIONS_OF_MAP = ("effort", "mapper", "objective", "seed", "threads")


@dataclass(frozen=True)
class Device:
    """A GPU or a NIC. The members are those of hiertopo_device."""

    number: int
    bus_id: str
    names: str
    ordinal: int | None
    partition: int | None
    uuid: str


def ask_for_devices(fill: Callable[[Any, Any], None]) -> tuple[Device | None, Device | None]:
    structs = new_struct("hiertopo_device"), new_struct("hiertopo_device")
    fill(*structs)
    gpu, nic = (None if or_none(struct.number) is None
                else from_struct(Device, struct, ordinal=or_none, partition=or_none)
                for struct in structs)
    return gpu, nic


def option_text(value: Option) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _describe(call: Any, source: Any, options: dict[str, Option]) -> Any:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name in _OPTIONS_OF_MAP:
            raise OptionError(f"give '{name}' to map(), not to the machine")
    pairs = [to_text(f"{name}={option_text(value)}") for name, value in given.items()]
    return create("hiertopo_machine", lib.hiertopo_machine_free, call, source, [*pairs, ffi.NULL])


class Slots(Immutable):
    """Places for ranks, as the leaves of a tree. They never change."""

    def __init__(self, ids: ArrayLike, costs: ArrayLike) -> None:
        """`ids` has a row for each slot and a column for each level, outermost first."""
        table, level_costs = unmasked(ids, "ids"), to_array(costs, "costs", kind="int64_t")
        if table.shape[1:] != (len(level_costs),):
            raise ArgumentError(f"ids must have a column for each of the {len(level_costs)} costs")
        self._handle = create("hiertopo_slots", lib.hiertopo_slots_free, lib.hiertopo_slots_create,
                              *table.shape, level_costs, to_array(table.ravel(), "ids"))

    def __len__(self) -> int:
        return int(lib.hiertopo_slots_count(self._handle))

    def __repr__(self) -> str:
        return f"<{len(self)} hiertopo.Slots with costs {self.costs}>"

    @property
    def costs(self) -> list[int]:
        """Of each level, outermost first."""
        return [lib.hiertopo_slots_cost(self._handle, level)
                for level in range(lib.hiertopo_slots_level_count(self._handle))]

    def group(self, level: int, slot: int) -> int:
        """A number that is equal for the slots that agree down to this level."""
        return found(lib.hiertopo_slots_group(self._handle, level, slot),
                     f"level {level} or no slot {slot}")


class Machine(Immutable):
    """A job's hosts, bindings, devices and network. It never changes."""

    def __init__(self, hosts: int | Text | Iterable[str] | None = None, *, ranks: int = 0,
                 ranks_per_host: int = 0, cores_per_rank: int = 0, distribution: str = "block",
                 **options: Option) -> None:
        """Deal ranks to hosts, as the flags of `hiertopo map` do.

        `hosts` may also be a list of names, or a dictionary of names and their numbers of ranks.
        The other keywords are options, such as `node`, `network` and `costs`.
        """
        if isinstance(hosts, Mapping):
            hosts = [f"{name}:{count}" for name, count in hosts.items()]
        if isinstance(hosts, Iterable) and not isinstance(hosts, str):
            # Without the last comma, a single name could be taken for a count or a file.
            hosts = "".join(name + "," for name in hosts)
        text = to_text(None if hosts is None else option_text(hosts))
        layout = new_struct(
            "hiertopo_layout", hosts=text, ranks=ranks, ranks_per_host=ranks_per_host,
            cores_per_rank=cores_per_rank,
            distribution=choice("distribution", distribution, ("block", "round-robin")))
        self._handle = _describe(lib.hiertopo_machine_lay_out, layout, options)

    @classmethod
    def _of(cls, handle: Any) -> Machine:
        machine = cls.__new__(cls)
        machine._handle = handle
        return machine

    @classmethod
    def read(cls, placement: Text, **options: Option) -> Machine:
        """From a placement file, such as `hiertopo show --save` writes."""
        return cls._of(_describe(lib.hiertopo_machine_read, to_text(placement), options))

    def __len__(self) -> int:
        return int(lib.hiertopo_machine_rank_count(self._handle))

    def __repr__(self) -> str:
        return f"<hiertopo.Machine of {len(self)} ranks>"

    def host(self, rank: int) -> str:
        """The name of a rank's host."""
        name = ffi.new("const char **")
        found(lib.hiertopo_machine_host(self._handle, rank, name), f"rank {rank}")
        return from_text(name[0])

    def binding(self, rank: int) -> Ints:
        """The processors that a rank is bound to; none if it is unbound."""
        count = found(lib.hiertopo_machine_binding(self._handle, rank, 0, ffi.NULL), f"rank {rank}")
        processors, room = new_ints(count)
        lib.hiertopo_machine_binding(self._handle, rank, count, room)
        return processors

    def devices(self, rank: int) -> tuple[Device | None, Device | None]:
        """A rank's GPU and NIC."""
        return ask_for_devices(
            lambda gpu, nic: check(lib.hiertopo_machine_devices(self._handle, rank, gpu, nic)))

    def groups(self, hint: str) -> Ints:
        """For each rank, the lowest rank of the group that a hint gives it, or -1."""
        groups, room = new_ints(len(self))
        check(lib.hiertopo_machine_groups(self._handle, to_text(hint), room))
        return groups.clip(min=-1)

    def slots(self) -> Slots:
        """Slot r is where rank r is."""
        slots = Slots.__new__(Slots)
        slots._handle = create("hiertopo_slots", lib.hiertopo_slots_free,
                               lib.hiertopo_machine_slots, self._handle)
        return slots
