"""`hiertopo run --record`. The sizes are those in programs/traffic.c, where rank r is rank 3 - r of
the world."""

import os
import re
import unittest
from collections import Counter
from itertools import permutations
from pathlib import Path

from jobs import RUN, JobTest, Recording, write_pairs

PAIRS = list(permutations(range(4), 2))
PARTNERS = {(r, (r + 2) % 4): 4000 for r in range(4)}


def in_world(sizes):
    return {(3 - a, 3 - b): size for (a, b), size in sizes.items()}


class Record(JobTest):
    def record(self, kind):
        done = self.launch("4", *RUN, "--record", "out", self.program("traffic"), kind)
        self.assert_said(done, r"^hiertopo: recorded 4 ranks in /.*/out: \d+% of .* s in MPI$")
        return Recording("out")

    def test_every_language_is_recorded_and_keeps_its_order(self):
        for name in ["pairs", "pairs_mpi", "pairs_f08"]:
            with self.subTest(name):
                done = self.launch("2,2", *RUN, "--record", name, self.program(name))
                self.assert_unchanged(done, "recorded 4 ranks")
                self.assertEqual(Recording(name).bytes, PARTNERS)
                self.assertEqual(Recording(name).groups, [([0, 1, 2, 3], ["bcast 0 4 1"])])

    def test_a_renumbered_run_records_in_the_programs_ranks(self):
        self.launch("4", *RUN, "--record", "in", self.program("pairs"))
        done = self.launch("2,2", *RUN, "--traffic", "in", "--record", "in", "--min-gain", "0",
                           self.program("pairs"))
        self.assert_pairs_meet(done)
        self.assertEqual(Recording("in").bytes, PARTNERS)
        self.assertEqual(Recording("in").groups, [([0, 1, 2, 3], ["bcast 0 4 1"])])
        hosts = re.findall(r"^\|(\S+) \S+ node\d+\.xml$", Path("in").read_text(), re.M)
        self.assertEqual([host == hosts[0] for host in hosts], [True, False, True, False])

    def test_collectives_of_one_size_are_kept_as_a_group(self):
        recording = self.record("uniform")
        self.assertEqual(recording.bytes, {})
        [(members, collectives)] = recording.groups
        self.assertEqual(members, [3, 2, 1, 0])
        launcher = self.execute(os.environ.get("MPIEXEC", "mpiexec.mpich"), "--version").stdout
        self.assertRegex(" ".join(recording.lines["mpi"][0]),
                         r"^MPICH \d\.\d$" if "HYDRA" in launcher else r"^Open MPI \d\.\d$")
        self.assertCountEqual(collectives, [
            "barrier 0 4", "bcast 2 16 4", "reduce 1 32 4", f"allreduce {48 + 4096} 5",
            "scan 64 4", "exscan 16 4", "reduce_scatter 160 4", "reduce_scatter_block 128 4",
            "gather 3 80 4", "gather 0 36 1", "scatter 3 48 2", "allgather 112 4",
            f"alltoall {128 + 4} 5"])
        self.assertCountEqual([words[:2] for words in recording.lines["allreduce"]],
                              [["12", "1"], ["4096", "1"]])

    def test_blocks_of_other_collectives_are_pairs(self):
        recording = self.record("varying")
        self.assertEqual(recording.bytes, in_world({
            (a, b): 4 * (4 * (a + 1) * (b == 1) + 2 * (b + 1) * (a == 2) + 4 * (b + 1) + (b + 1))
            for a, b in PAIRS}))
        self.assertEqual(recording.messages,
                         in_world({(a, b): 4 * ((b == 1) + (a == 2) + 2) for a, b in PAIRS}))
        # An allgatherv's mean block has 2.5 elements.
        self.assertEqual(recording.groups, [([3, 2, 1, 0], [
            f"allgatherv {4 * 20 + 10} 5", "alltoallv 0 4", "alltoallw 0 4", "gatherv 1 0 4",
            "scatterv 2 0 4"])])

    def test_the_set_up_is_a_phase_apart_from_the_loop(self):
        recording = self.record("phases")
        self.assertEqual(recording.marked, [])
        [*_, loop] = [sent for _, sent in sorted(recording.phases.items()) if len(sent) >= 4]
        self.assertEqual(set(loop), {(r, (r + 3) % 4) for r in range(4)})
        self.assertGreaterEqual(min(loop.values()), 15 * 40)

    def test_pcontrol_marks_the_loop(self):
        recording = self.record("marked")
        [marked] = recording.marked
        self.assertEqual(recording.phases[marked], {(r, (r + 3) % 4): 20 * 40 for r in range(4)})
        self.assertEqual(sum(recording.bytes.values()), 4 * (20 * 40 + 5 * 16000))

    def test_calls_and_sizes_are_summed_over_the_ranks(self):
        recording = self.record("point-to-point")
        totals = Counter()
        for name, size, calls, _ in recording.lines["call"]:
            totals[name, "bytes"] += int(size)
            totals[name, "calls"] += int(calls)
        self.assertEqual([totals[name, what] for name in ["MPI_Start", "MPI_Recv"]
                          for what in ["bytes", "calls"]], [4 * 3 * 8, 4 * 3, 0, 4 * 4])
        sizes = Counter()
        for size_class, _, messages in recording.lines["sizes"]:
            sizes[int(size_class)] += int(messages)
        self.assertEqual(sizes, {0: 4, 4: 4 * 3, 5: 4})

    def test_it_names_its_program_and_order_but_no_argument(self):
        done = self.launch("2,2", *RUN, "--traffic", write_pairs(4), "--record", "out",
                           self.program("pairs"), "a-secret")
        lines = Recording("out").lines
        self.assertEqual([int(words[1]) for words in lines["process"]], self.order_of(done))
        self.assertEqual(lines["program"][0][0], "pairs")
        self.assertNotIn("secret", Path("out").read_text())

    def test_another_programs_recording_moves_nothing(self):
        self.record("point-to-point")
        done = self.launch("2,2", *RUN, "--traffic", "out", self.program("pairs"))
        self.assert_unchanged(done, "warning: .* recording of traffic, but this is pairs")

    def test_every_mode_of_sending_is_as_in_the_programs_ledger(self):
        for words in [[], ["threads"]]:
            done = self.launch("4", *RUN, "--record", "out", self.program("ledger"), *words)
            rows = re.findall(r"ledger (\d) (\d) (\d+)", done.stdout)
            self.assertEqual(len(rows), 16)
            self.assertEqual(Recording("out").bytes,
                             {(int(a), int(b)): int(size) for a, b, size in rows})

    def test_large_counts(self):
        recording = self.record("large")
        self.assertEqual(recording.bytes, in_world({(a, b): 4 * (b + 1) for a, b in PAIRS}))
        self.assertEqual(recording.groups, [([3, 2, 1, 0], ["alltoallv 0 1", "reduce 0 4000 1"])])

    def test_collectives_between_groups(self):
        self.assertEqual(self.record("between-groups").bytes, in_world({
            (0, 1): 404, (0, 2): 444, (0, 3): 404, (1, 0): 400, (2, 0): 400, (3, 0): 400}))

    def test_one_sided_data_counts_the_way_it_goes(self):
        recording = self.record("one-sided")
        there = {(r, (r + 1) % 4): 4 * (1 + 2 + 4 + 8 + 64 + 1 + 2) for r in range(4)}
        back = {((r + 1) % 4, r): 4 * (16 + 32 + 64 + 99 + 1 + 1) for r in range(4)}
        self.assertEqual(recording.bytes, in_world({**there, **back}))
        self.assertEqual(sum(recording.messages.values()), 4 * (7 + 6))

    def test_each_message_counts_once_even_if_empty(self):
        recording = self.record("point-to-point")
        self.assertEqual(recording.bytes, in_world({(r, (r + 1) % 4): 44 for r in range(4)}))
        self.assertEqual(list(recording.messages.values()), [5] * 4)

    def test_waiting_is_time_in_mpi_and_sleeping_is_not(self):
        for kind, least_sleep in [("waiting", 0.3), ("waiting-late", 0.15)]:
            times = self.record(kind).times
            self.assertGreaterEqual(times[3][1] - times[3][0], least_sleep)
            self.assertGreater(max(times[rank][0] for rank in range(3)), 0.1)
            self.assertTrue(all(in_mpi <= in_all for in_mpi, in_all in times.values()))

    def test_a_path_that_cannot_be_written_is_reported_at_the_start(self):
        done = self.launch("4", *RUN, "--record", "no/out", self.program("pairs"))
        self.assert_unchanged(done, "warning: nothing is recorded: cannot write .*/no/out")


if __name__ == "__main__":
    unittest.main()
