#!/usr/bin/env python3
"""Turns the lines of emulate.py, on standard input, into a Markdown table. A case counts only if
all contenders ran it, at one rate and with equally many repeats."""

import sys
from statistics import geometric_mean
from typing import Iterable, NamedTuple

from layouts import COLLECTIVES, CONTENDERS


class Case(NamedTuple):
    layout: str
    collective: str
    kib: int
    mbit: int
    repeats: int


# By MPI and path: the time over the limit.
Times = dict[tuple[str, str], float]
EVERYONE = {(mpi, path) for mpi, paths in CONTENDERS.items() for path in paths}
TITLES = ("Open MPI's better", "MPICH's own", "the limit, on Open MPI", "the limit, on MPICH")


def read(lines: Iterable[str]) -> dict[Case, Times]:
    cases: dict[Case, Times] = {}
    for layout, mpi, path, collective, kib, mbit, repeats, _, ratio, _ in map(str.split, lines):
        case = Case(layout, collective, int(kib), int(mbit), int(repeats))
        cases.setdefault(case, {})[mpi, path] = float(ratio)
    return cases


def ratios(times: Times) -> list[float]:
    """Our time over each of TITLES."""
    on_open_mpi, on_mpich = times["tuned", "auto"], times["mpich", "auto"]
    return [on_open_mpi / min(times["tuned", "flat"], times["han", "flat"]),
            on_mpich / times["mpich", "flat"], on_open_mpi, on_mpich]


def print_row(name: str, rows: list[list[float]]) -> None:
    cells = [f"{geometric_mean(column):.2f} ({max(column):.2f})" for column in zip(*rows)]
    print(f"| {name} |", " | ".join(cells), "|")


def main() -> None:
    cases = read(sys.stdin)
    counted = {case: ratios(times) for case, times in cases.items() if set(times) == EVERYONE}
    if not counted:
        sys.exit("no case was run by all contenders")
    print(f"{len(counted)} cases count; {len(cases) - len(counted)} lack a contender.")
    for field in ("layout", "kib", "mbit", "repeats"):
        print(f"{field}:", *sorted({getattr(case, field) for case in counted}))
    print("\n| mean (worst) over |", " | ".join(TITLES), "|\n| --- |" + " ---: |" * len(TITLES))
    for collective in COLLECTIVES:
        if rows := [row for case, row in counted.items() if case.collective == collective]:
            print_row(collective, rows)
    print_row("all", list(counted.values()))


if __name__ == "__main__":
    main()
