"""Launches on fake hosts with the files that we write, and asks each rank where it is.

MPIEXEC is either launcher. The ranks are shell commands, so it need not be that of our own MPI.
"""

from __future__ import annotations

import os
import shlex
import unittest

from harness import HERE, CommandTest, write_recording

MPIEXEC = os.environ["MPIEXEC"]
AGENT = str(HERE / "host_agent.sh")
HOSTS = ["--hosts", "127.0.0.2,127.0.0.3"]
ASK = 'echo "$PMI_RANK$OMPI_COMM_WORLD_RANK $FAKE_HOST $(grep Cpus_allowed_list /proc/self/status)"'


class Launching(CommandTest):
    def launcher(self) -> tuple[str, list[str]]:
        """Our format for it, and the flags that keep it on this machine."""
        if "HYDRA" in self.execute(MPIEXEC, "--version").stdout:
            return "hydra", ["-launcher", "rsh", "-launcher-exec", AGENT, "-localhost", "127.0.0.1"]
        settings = {"plm": "rsh", "plm_rsh_agent": AGENT, "plm_rsh_no_tree_spawn": "1", "oob_tcp_if_include": "lo"}
        return "rankfile", ["--allow-run-as-root", *(w for pair in settings.items() for w in ("--mca", *pair))]

    def check(self, pairs: list[tuple[int, int]], *flags: str) -> None:
        kind, local = self.launcher()
        graph = write_recording("g", 8, [(a, b, 1000) for a, b in pairs])
        plan = self.json_of("map", graph, *HOSTS, *flags, "--format", kind, "-o", "file")
        job = self.json_of("show", *HOSTS, *flags, "--ranks", "8")
        planned = [job["ranks"][slot] for slot in plan["mapping"]]

        printed = shlex.split(plan["launch"])[1:-1]
        lines = self.execute(MPIEXEC, *local, *printed, "sh", "-c", ASK).stdout.splitlines()
        found = [(host, cpus) for _, host, _, cpus in sorted(line.split() for line in lines)]

        self.assertEqual([host for host, _ in found], [job["hosts"][p["host"]]["name"] for p in planned])
        self.assertTrue(all(found[a][0] == found[b][0] for a, b in pairs))
        self.assertEqual([cpus for _, cpus in found], [p["cpus"] for p in planned])

    def setUp(self) -> None:
        super().setUp()
        places = self.json_of("show", "--hosts", "1")["ranks"]
        if len(os.sched_getaffinity(0)) != os.cpu_count() or len(places) < 2:
            self.skipTest("needs a whole machine of several cores")
        if 2 <= len(places) < 4 <= (os.cpu_count() or 0):
            self.skipTest("the plan would bind to hardware threads, which a rankfile widens to cores")

    def test_hosts_in_no_pattern(self) -> None:
        self.check([(0, 1), (1, 4), (4, 7), (2, 3), (3, 5), (5, 6)], "--distribution", "round-robin")

    def test_hosts_in_turn(self) -> None:
        self.check([(0, 1), (1, 5), (5, 4), (2, 3), (3, 7), (7, 6)])


if __name__ == "__main__":
    unittest.main()
