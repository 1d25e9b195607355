"""`hiertopo run --collectives`. The program checks its own results."""

import shutil
import unittest

from jobs import RUN, JobTest, Recording, write_pairs

SLOW = ["--rates", "host=10M"]  # on which one long allreduce pays for a hierarchy
ALL = ["--coll", "hier"]
STAY = "the collectives stay MPI's own: "


class Collectives(JobTest):
    def play(self, flags, *scenes, hosts="2,2", **options):
        return self.launch(hosts, *RUN, "--collectives", *flags, self.program("collectives"),
                           *scenes, **options)

    def assert_took(self, done, calls, hierarchies):
        self.assertIn(f"hiertopo: took {calls} of rank 0's collectives, on {hierarchies} hier",
                      done.stderr)

    def test_all_twelve_give_what_the_standard_defines(self):
        self.assert_took(self.play(ALL, "each", "inter", hosts="1,3"), 12, 1)

    def test_with_renumbering_and_recording(self):
        done = self.play([*ALL, "--traffic", write_pairs(4), "--record", "out"], "each")
        self.assertIn("renumbered", done.stderr)
        self.assert_took(done, 12, 1)
        self.launch("2,2", *RUN, "--record", "plain", self.program("collectives"), "each")
        ours, plain = Recording("out"), Recording("plain")
        self.assertEqual((ours.bytes, ours.groups), (plain.bytes, plain.groups))

    def test_a_hierarchy_is_built_only_once_that_pays(self):
        self.assert_took(self.play([], "once", "short"), 0, 0)
        self.assert_took(self.play(SLOW, "short", "once", "short"), 1, 1)

    def test_gains_add_up(self):
        """80 kB take 0.2 ms on this link. MPI sends them four times, and a hierarchy takes 2 ms."""
        done = self.play(["--rates", "host=400M"], *["once"] * 8)
        self.assert_said(done, "took [4-6] of rank 0's collectives, on 1 hierarchy")

    def test_at_most_eight_hierarchies_are_kept(self):
        self.assert_took(self.play(SLOW, "many"), 9, 9)

    def test_a_communicator_may_be_used_while_it_is_freed(self):
        self.assert_took(self.play(SLOW, "freeing"), 1, 1)

    def test_a_reduction_of_unlike_extents_is_mpis(self):
        self.assert_took(self.play(SLOW, "extents"), 0, 1)

    def test_without_communicators_the_call_is_mpis(self):
        self.assert_took(self.play(SLOW, "none", "once"), 1, 1)

    def test_errors_reach_the_programs_handler(self):
        self.launch("2,2", self.program("collectives"), "errors")
        self.assert_took(self.play(SLOW, "errors"), 3, 1)

    def test_one_ranks_gpu_runtime_stops_all(self):
        env = {"RUNTIME": shutil.copy(self.program("libpairs.so"), "./libcudart.so.12")}
        warning = "warning: " + STAY + "a rank has loaded libcudart"
        self.assert_said(self.play(SLOW, "preload", "once", env=env), warning)

        done = self.play(SLOW, "once", "load", "once", "once", env=env)
        self.assertEqual(done.stderr.count(warning), 1)
        self.assert_took(done, 1, 1)

    def test_reasons_to_stay_off_are_given(self):
        self.assert_said(self.play(SLOW, "once", hosts="4"), STAY + "the job has one host")
        self.assert_said(self.play(["--dry-run"], "once"), STAY + "this is a dry run")
        self.assert_said(self.play(["--network", "lost"], "once"),
                         "warning: " + STAY + ".*lost: No such file")


if __name__ == "__main__":
    unittest.main()
