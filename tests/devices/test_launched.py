"""The real binding and environment that `run --place` leaves, under the launcher MPIEXEC."""

import os
import re
import sys
import unittest
from pathlib import Path

from harness import COMMAND, HERE
from nodes import DeviceTest, column, expand, read_table, write_two_pairs

LAUNCH = str(HERE.parent / "support/launch")
RANK = "${PMI_RANK:-$PMIX_RANK}"
REPORT = ("echo $(grep Cpus_allowed_list /proc/self/status | cut -f2) $CUDA_VISIBLE_DEVICES "
          f"$UCX_NET_DEVICES $OMP_NUM_THREADS > out{RANK}; "
          f"cat /proc/self/numa_maps > maps{RANK} || :")


class Launched(DeviceTest):
    """The described node has processors 0 and 1. GPU 1 is beside the first."""

    def launch(self, ranks, before, *words):
        node = write_two_pairs(cores=1)
        return self.execute(LAUNCH, str(ranks), "sh", "-c", f'unset UCX_NET_DEVICES; {before} "$@"',
                            "sh", COMMAND, "run",
                            "--place", "--node", node, *words,
                            env=os.environ | {"MPIEXEC_TIMEOUT": "60"})

    def report(self, ranks, before, *flags):
        self.assertEqual(self.launch(ranks, before, *flags, "sh", "-c", REPORT).stdout, "")
        return [Path(f"out{rank}").read_text().strip() for rank in range(ranks)]

    def test_unbound_ranks_are_bound(self):
        self.assertEqual(self.report(2, "taskset -c 0,1", "--all-gpus"),
                         ["0 1,0 mlx5_1:1 1", "1 0,1 mlx5_0:1 1"])
        # Every machine has NUMA node 0, but a kernel may lack NUMA.
        policies = set(re.findall(r"^\w+ (\S+)", Path("maps0").read_text(), re.MULTILINE))
        self.assertLessEqual(policies, {"prefer:0"})

    def test_the_launchers_binding_stands(self):
        self.assertEqual(self.report(2, f"taskset -c $((1 - {RANK}))"),
                         ["1 0 mlx5_0:1 1", "0 1 mlx5_1:1 1"])

    def test_ranks_stay_within_the_jobs_binding(self):
        self.assertEqual(self.report(2, "taskset -c 1"), ["1 0 mlx5_0:1 1", "1 1 mlx5_1:1 1"])

    def test_cores_follow_the_launchers_gpus(self):
        self.assertEqual(self.report(2, f"CUDA_VISIBLE_DEVICES={RANK} taskset -c 0,1"),
                         ["1 0 mlx5_0:1 1", "0 1 mlx5_1:1 1"])

    def test_a_host_prints_one_table(self):
        done = self.launch(2, f"taskset -c $((1 - {RANK}))", "--dry-run", "--", "false")
        self.assertEqual(done.stdout.count("2 ranks on"), 1)
        self.assertEqual(column(read_table(done.stdout), "cpus"), ["1", "0"])

    @unittest.skipIf(len(os.sched_getaffinity(0)) != os.cpu_count(), "the tests are confined")
    def test_each_rank_gets_a_core_for_each_of_its_threads(self):
        for cores, threads, counts in [(8, "6 1 1", [6, 1, 1]), (8, "1 1 6", [1, 1, 6]),
                                       (64, "30 2", [30, 2]), (32, "2 30", [2, 30]),
                                       (8, "4 '' ''", [4, 2, 2]), (8, "9 9 2", [3, 3, 2])]:
            script = (f'OMP_NUM_THREADS=$(set -- {threads}; shift {RANK}; echo "$1") exec "$@"')
            rows = read_table(self.execute(
                LAUNCH, str(len(counts)), "sh", "-c", script, "sh", COMMAND, "run", "--place",
                "--dry-run", "--node", f"pack:2 core:{cores // 2} pu:1").stdout)
            bindings = [expand(cpus) for cpus in column(rows, "cpus")]
            self.assertEqual(list(map(len, bindings)), counts, threads)
            self.assertEqual(len(set().union(*bindings)), sum(counts), threads)

    def test_this_machine_is_discovered(self):
        done = self.execute(LAUNCH, "2", COMMAND, "run", "--place", "grep", "Cpus_allowed:",
                            "/proc/self/status")
        first, second = [int(line.split()[1].replace(",", ""), 16)
                         for line in done.stdout.splitlines()]
        self.assertEqual(first & second, 0)


if __name__ == "__main__":
    if not {0, 1} <= os.sched_getaffinity(0):
        sys.exit(77)  # skipped
    unittest.main()
