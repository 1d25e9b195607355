"""Mapping traffic onto a machine, without MPI."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from numpy.typing import ArrayLike

from ._library import (Ints, check, choice, create, ffi, from_struct, from_text, lib, new_ints,
                       new_struct, to_array, to_text)
from .graph import Graph
from .machine import Machine, Slots


class Kept(IntEnum):
    """Why the old order was kept. Only NOT is false."""

    NOT = lib.HIERTOPO_KEPT_NOT
    ASKED = lib.HIERTOPO_KEPT_ASKED
    NO_TRAFFIC = lib.HIERTOPO_KEPT_NO_TRAFFIC
    FLAT = lib.HIERTOPO_KEPT_FLAT
    NO_GAIN = lib.HIERTOPO_KEPT_NO_GAIN
    SLOWER = lib.HIERTOPO_KEPT_SLOWER


class RateSource(IntEnum):
    """Where a link's rate comes from."""

    NONE = lib.HIERTOPO_RATE_NONE
    DEFAULT = lib.HIERTOPO_RATE_DEFAULT
    GIVEN = lib.HIERTOPO_RATE_GIVEN
    MEASURED = lib.HIERTOPO_RATE_MEASURED


@dataclass(frozen=True)
class Prediction:
    """What an order puts on the links. The members are those of hiertopo_prediction."""

    seconds: float
    hops: float
    rate_source: RateSource
    link: str


@dataclass(frozen=True)
class MapReport:
    """The members are those of hiertopo_map_report, in the units that the traffic was given in."""

    cost_before: float
    cost_after: float
    seconds: float
    mapper: str
    kept: Kept
    before: Prediction
    after: Prediction


def _unscale(amount: float, scale: float) -> float:
    return amount if scale == 1 else amount / scale


def to_prediction(struct: Any, scale: float = 1) -> Prediction:
    return Prediction(struct.seconds / scale, struct.hops / scale, RateSource(struct.rate_source),
                      from_text(struct.link))


def _to_report(struct: Any, scale: float) -> MapReport:
    def cost(amount: int) -> float:
        return _unscale(amount, scale)

    def prediction(member: Any) -> Prediction:
        return to_prediction(member, scale)

    return from_struct(MapReport, struct, cost_before=cost, cost_after=cost, kept=Kept,
                       before=prediction, after=prediction)


@dataclass(frozen=True, eq=False)
class Plan:
    """What map() has found. A notebook shows it as a picture."""

    mapping: Ints
    """The slot of each rank."""
    report: MapReport
    graph: Graph = field(repr=False)
    slots: Slots = field(repr=False)

    def svg(self, title: str | None = None) -> str:
        """The traffic before and after, as `hiertopo map --svg` draws it."""
        return from_text(create(
            "char", lib.free, lib.hiertopo_traffic_draw, self.graph._handle, self.slots._handle,
            to_array(self.mapping, "mapping", len(self.graph)),
            to_text(self.graph._title if title is None else title), self.graph.scale))

    def _repr_svg_(self) -> str:
        return self.svg()


def _operands(traffic: Any, machine: Machine | Slots) -> tuple[Graph, Slots]:
    if not isinstance(machine, (Machine, Slots)):
        raise TypeError(f"a Machine or Slots are needed, not {type(machine).__name__}")
    if isinstance(traffic, (str, os.PathLike)):
        traffic = Graph.read(traffic, ranks=len(machine))
    return (traffic if isinstance(traffic, Graph) else Graph(traffic),
            machine.slots() if isinstance(machine, Machine) else machine)


def map(traffic: Any, machine: Machine | Slots, *, objective: str = "auto", mapper: str = "auto",
        effort: str = "default", threads: int = 1, seed: int = 0,
        classes: ArrayLike | None = None) -> Plan:
    """Give each rank a slot. Other threads run meanwhile.

    `traffic` is a Graph, a matrix, a file's path, or a pattern such as "grid:0x32", whose sizes
    of 0 the machine fills. The keywords are the members of hiertopo_map_options.
    """
    graph, slots = _operands(traffic, machine)
    name, class_array = to_text(mapper), to_array(classes, "classes", len(graph))
    options = new_struct(
        "hiertopo_map_options", mapper=name, threads=threads, seed=seed, classes=class_array,
        effort=choice("effort", effort, ("default", "fast", "best")),
        objective=choice("objective", objective, ("auto", "distance", "hops", "time")))
    report = new_struct("hiertopo_map_report")
    mapping, room = new_ints(len(graph))
    check(lib.hiertopo_map(graph._handle, slots._handle, options, room, report))
    return Plan(mapping, _to_report(report, graph.scale), graph, slots)


def map_cost(traffic: Any, machine: Machine | Slots, mapping: ArrayLike | None = None) -> float:
    """J, the sum of traffic times distance. Without a mapping, rank r is in slot r."""
    graph, slots = _operands(traffic, machine)
    cost = ffi.new("int64_t *")
    check(lib.hiertopo_map_cost(graph._handle, slots._handle,
                                to_array(mapping, "mapping", len(graph)), cost))
    return _unscale(cost[0], graph.scale)
