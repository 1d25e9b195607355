"""`hiertopo run --traffic PATTERN`, on fake hosts. Of 4 ranks, `pairs` sends 0-2 and 1-3."""

import unittest

from jobs import RUN, JobTest

TRUE = "grid:2x2,weights=1:0"


class Patterns(JobTest):
    def run_with(self, pattern, *flags):
        return self.launch("2,2", *RUN, "--traffic", pattern, *flags, self.program("pairs"))

    def test_the_job_fills_the_sizes(self):
        for pattern in ["grid:0x0,weights=9:1", "pencils:2x0,weights=9:1", "parallel:dp=0,tp=2"]:
            done = self.run_with(pattern)
            self.assert_pairs_meet(done)
            self.assert_said(done, r"renumbered . of 4 .* less communication time$")

    def test_a_bad_pattern_leaves_the_order(self):
        self.assert_unchanged(self.run_with("grid:2x3"), "the job has 4; grid:2x2 would fit")
        self.assert_unchanged(self.run_with("gird:2x2", "--record", "out"), "as in grid:36x32")

    def test_a_recording_shows_whether_it_was_true(self):
        for pattern, path, expected in [
            (TRUE, "out", f"the pattern {TRUE} was true: it explains 100% of the bytes"),
            ("grid:0", "out", f"grid:4 was not true: it explains 0% of the bytes; {TRUE} explains"),
            ("grid:2x3", "out", f"grid:2x3 was not true: it explains 0% of the bytes; {TRUE}"),
            (TRUE, "/dev/null", "the pattern is not checked: /dev/null cannot be read back"),
        ]:
            done = self.run_with(pattern, "--record", path)
            self.assertIn(expected, done.stderr.splitlines()[-1])


if __name__ == "__main__":
    unittest.main()
