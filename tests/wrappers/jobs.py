"""Starts the programs of programs/ as MPI jobs, each test in a folder of its own."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterable

LAUNCH = str(Path(__file__).resolve().parents[1] / "support/launch")
COMMAND = os.path.abspath(os.environ["COMMAND"])
RUN = [COMMAND, "run"]
UNDER_ASAN = ["env", "ASAN_OPTIONS=verify_asan_link_order=0"]
Result = subprocess.CompletedProcess[str]


def write_traffic(ranks: int, pairs: Iterable[tuple[int, int, int]], name: str = "in") -> str:
    lines = [f"{sender + 1} {receiver + 1} {size}\n" for sender, receiver, size in pairs]
    Path(name).write_text("%%MatrixMarket matrix coordinate integer general\n"
                          f"{ranks} {ranks} {len(lines)}\n" + "".join(lines))
    return name


def write_pairs(ranks: int) -> str:
    """The traffic of the program `pairs`."""
    return write_traffic(ranks, [(r, (r + ranks // 2) % ranks, 4000) for r in range(ranks)])


def expand(word: str) -> range:
    """The ranks of FIRST[-LAST[:STRIDE]]."""
    ends, _, stride = word.partition(":")
    first, _, last = ends.partition("-")
    return range(int(first), int(last or first) + 1, int(stride or 1))


class Recording:
    """An independent reader. `phases` has each phase's bytes, and all else is of the whole run."""

    def __init__(self, path: str) -> None:
        self.bytes: Counter[tuple[int, int]] = Counter()
        self.messages: Counter[tuple[int, int]] = Counter()
        self.phases: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        self.marked: list[int] = []
        self.times: dict[int, tuple[float, float]] = {}
        self.lines: dict[str, list[list[str]]] = defaultdict(list)
        self.collectives: dict[tuple[int, ...], list[list[str]]] = defaultdict(list)
        for line in Path(path).read_text().splitlines():
            kind, *words = line.split() or [""]
            self.lines[kind].append(words)
            if kind == "phase":
                phase = int(words[0])
                self.marked += [phase] * (words[1:] == ["marked"])
            elif kind == "send":
                for receiver in expand(words[1]):
                    self.bytes[int(words[0]), receiver] += int(words[2])
                    self.phases[phase][int(words[0]), receiver] += int(words[2])
                    self.messages[int(words[0]), receiver] += int(words[3])
            elif kind == "time":
                before = self.times.get(int(words[0]), (0, 0))
                self.times[int(words[0])] = (before[0] + int(words[1]) / 1e9,
                                             before[1] + int(words[2]) / 1e9)
            elif kind == "group":
                members = tuple(rank for word in words for rank in expand(word))
            elif re.match("i?(barrier|bcast$|reduce|all|scan|exscan|gather|scatter)", kind):
                self.collectives[members].append([kind, *words[:-1]])

    @property
    def groups(self) -> list[tuple[list[int], list[str]]]:
        """With the calls of each kind and root added up, whatever their size and form."""
        groups = []
        for members, lines in self.collectives.items():
            sums: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
            for *words, size, calls in lines:
                name = " ".join(words).removeprefix("i")
                sums[name] = sums[name][0] + int(size), sums[name][1] + int(calls)
            groups.append((list(members), [f"{name} {size} {calls}"
                                           for name, (size, calls) in sorted(sums.items())]))
        return groups


class JobTest(unittest.TestCase):
    maxDiff = None
    launcher = LAUNCH

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def program(self, name: str) -> str:
        path = Path(os.environ["PROGRAMS"], name)
        if name in os.environ["ABSENT"].split():
            self.skipTest(f"there is no compiler for {name}")
        self.assertTrue(path.exists(), f"{path} was not built")
        return str(path)

    def other_launcher(self) -> str:
        self.program("pairs_other")
        return os.environ["OTHER_MPIEXEC"]

    def execute(self, *words: str, status: int | None = 0, **options: Any) -> Result:
        """A status of None stands for any failure."""
        if "input" not in options:
            options["stdin"] = subprocess.DEVNULL
        options["env"] = {**os.environ, "MPIEXEC_TIMEOUT": "40", **options.get("env", {})}
        done = subprocess.run(words, capture_output=True, text=True, timeout=60, **options)
        done.stderr = re.sub(r"==\d+==WARNING: ASan .* makecontext.*\n", "", done.stderr)
        if status is None:
            self.assertNotEqual(done.returncode, 0, words)
        else:
            self.assertEqual(done.returncode, status, f"{words}: {done.stdout}{done.stderr}")
        if "not in this MPI" in done.stdout:
            self.skipTest("not in this MPI")
        return done

    def launch(self, hosts: str, *words: str, **options: Any) -> Result:
        return self.execute(LAUNCH, hosts, *words, **options)

    def order_of(self, done: Result) -> list[int]:
        """The launcher's rank of each of the program's ranks."""
        rows = sorted([int(word) for word in line.split()]
                      for line in done.stdout.splitlines() if line[:1].isdigit())
        self.assertEqual([row[0] for row in rows], list(range(len(rows))))
        self.assertEqual(sorted(row[1] for row in rows), list(range(len(rows))))
        self.assertEqual({row[2] for row in rows}, {42})
        return [row[1] for row in rows]

    def assert_said(self, done: Result, pattern: str | None) -> None:
        """One line of ours, or none."""
        lines = [line for line in done.stderr.splitlines() if line.startswith("hiertopo")]
        self.assertEqual(len(lines), 1 if pattern else 0, done.stderr)
        if pattern:
            self.assertRegex(lines[0], pattern)

    def assert_pairs_meet(self, done: Result) -> None:
        """Of 4 ranks on two hosts."""
        order = self.order_of(done)
        self.assertEqual((order[0], order[2]), (0, 1))

    def assert_unchanged(self, done: Result, pattern: str | None, ranks: int = 4) -> None:
        self.assertEqual(self.order_of(done), list(range(ranks)))
        self.assert_said(done, pattern)
