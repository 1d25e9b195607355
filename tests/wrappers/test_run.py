"""`hiertopo run --traffic`, on fake hosts."""

import os
import unittest
from pathlib import Path

from jobs import RUN, JobTest, Recording, write_pairs, write_traffic

RENUMBERED = r"^hiertopo: renumbered [23] of 4 ranks: predicted [0-9.]+% less"


class Renumbering(JobTest):
    def test_partners_come_together_in_every_language(self):
        for name in ["pairs", "pairs_mpi", "pairs_f08", "pairs_second", "pairs_bare"]:
            with self.subTest(name):
                done = self.launch("2,2", *RUN, "--traffic", write_pairs(4), "--",
                                   self.program(name), "attributes")
                self.assert_pairs_meet(done)
                self.assert_said(done, RENUMBERED)

    def test_every_kind_of_call_sees_one_world(self):
        traffic = write_traffic(6, [(a, b, 1000) for clique in [(0, 3, 4), (1, 2, 5)]
                                    for a in clique for b in clique])
        for flags in [[], ["--record", "out"]]:
            done = self.launch("3,3", *RUN, "--traffic", traffic, *flags, self.program("world"),
                               "file" + str(len(flags)))
            order = self.order_of(done)
            self.assertEqual([launched // 3 for launched in order], [0, 1, 1, 0, 0, 1])
            self.assertEqual(Path("file" + str(len(flags))).read_text(), "012345")
        self.assertLess(max(receiver for _, receiver in Recording("out").bytes), 6)

    def test_rank_0_stays_and_has_standard_input(self):
        # Rank 0 would be better off with its partners, on the larger host.
        traffic = write_traffic(4, [(0, 1, 1000), (0, 2, 1000)])
        done = self.launch("1,3", *RUN, "--traffic", traffic, self.program("pairs"), "read",
                           input="x")
        self.assert_unchanged(done, "kept the order of the 4 ranks: no better one was found$")
        self.assertIn("read x", done.stdout)

    def test_a_gain_under_the_threshold_moves_nothing(self):
        # Between the hosts go 1000 bytes each way before, and 990 after.
        traffic = write_traffic(4, [(0, 2, 1000), (2, 0, 1000), (0, 1, 990), (1, 0, 990)])
        flags = [*RUN, "--traffic", traffic, "--placement", "placement", "--node", "core:2 pu:1"]
        Path("placement").write_text("a 0\na 1\nb 0\nb 1\n")
        self.assert_unchanged(self.launch("4", *flags, self.program("pairs")),
                              r"kept the order .* 1\.0% less .* under 2%")
        self.assert_pairs_meet(self.launch("4", *flags, "--min-gain=0.5", self.program("pairs")))

    def test_a_recordings_times_give_the_speed_up(self):
        # Each host sends 2 MB, which takes 2 of the run's 5 s; 4 s are spent in MPI, of which
        # handshakes may explain 0.8 more. Where the rate is a guess, the bytes take 0.4 s at worst.
        Path("in").write_text(
            "%%MatrixMarket matrix coordinate integer general\n% hiertopo recording, version 2\n"
            "ranks 4\n" + "".join(f"time {r} 4000000000 5000000000\n"
                                  f"send {r} {(r + 2) % 4} 1000000 1\n" for r in range(4)) +
            "end\n")
        for flags, speed_up in [(["--rates", "host=1M"], "2.27 times as fast"),
                                ([], "1.09 times as fast on slow links")]:
            done = self.launch("2,2", *RUN, "--traffic", "in", *flags, self.program("pairs"))
            self.assert_said(done, f"less communication time, and a run {speed_up}$")

    def test_a_dry_run_only_says(self):
        done = self.launch("2,2", *RUN, "--dry-run", "--traffic", write_pairs(4),
                           self.program("pairs"))
        self.assert_unchanged(done, "dry run, would renumber [23] of 4 ranks: predicted")

    def test_ranks_stay_within_their_program(self):
        Path("placement").write_text("a -\nb -\na -\nb -\na -\nb -\n")
        traffic = write_traffic(6, [(0, 1, 1000), (2, 3, 1000), (4, 5, 1000)])
        run = [*RUN, "--traffic", traffic, "--placement", "placement"]
        done = self.launch("3", *run, self.program("pairs"),
                           ":", "-n", "3", *run, self.program("pairs_f08"))
        order = self.order_of(done)
        self.assertEqual(order[:3], [0, 2, 1])

    def test_in_the_mode_node_ranks_stay_on_their_host(self):
        # Ranks 0 and 2 should share a package, and 1 would go to 4's host if it might.
        Path("placement").write_text("a 0\na 1\na 2\na 3\nb 0\nb 1\n")
        traffic = write_traffic(6, [(0, 2, 1000), (1, 4, 10)])
        done = self.launch("6", *RUN, "--traffic", traffic, "--placement", "placement", "--node",
                           "pack:2 core:2 pu:1", "--mode", "node", "--objective", "distance",
                           self.program("pairs"))
        order = self.order_of(done)
        self.assertEqual((order[2], sorted(order[4:])), (1, [4, 5]))

    def test_ranks_with_other_arguments_are_other_programs(self):
        script = f'exec {self.program("pairs")} "input$PMI_RANK$PMIX_RANK"'
        done = self.launch("2,2", *RUN, "--traffic", write_pairs(4), "sh", "-c", script)
        self.assert_unchanged(done, "kept the order .* of the same program, arguments and working")

    def test_a_script_may_start_the_program_elsewhere(self):
        os.mkdir("elsewhere")
        done = self.launch("2,2", *RUN, "--traffic", write_pairs(4), "--record", "out", "--",
                           "bash", "-c", f"cd elsewhere; ls; {self.program('pairs')}; true")
        self.assert_pairs_meet(done)
        self.assert_said(done, RENUMBERED)
        self.assertTrue(Path("out").exists())

    def test_an_interpreter_may_open_mpi_privately(self):
        done = self.launch("2,2", *RUN, "--traffic", write_pairs(4), self.program("interpreter"),
                           self.program("libpairs.so"))
        self.assert_pairs_meet(done)


if __name__ == "__main__":
    unittest.main()
