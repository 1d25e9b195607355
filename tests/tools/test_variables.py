"""Misspelt HIERTOPO_* variables are named, and change nothing."""

import os
import re
import unittest

from harness import HERE, CommandTest, TWO_BY_TWO

SHOW = ("show", "--node", TWO_BY_TWO, "--hosts", "2")
ROOT = HERE.parent.parent


class Variables(CommandTest):
    def warnings(self, **variables):
        done = self.hiertopo(*SHOW, env={**os.environ, **variables})
        self.assertEqual(done.stdout, self.hiertopo(*SHOW).stdout)
        return done.stderr

    def test_an_unknown_one_gets_the_nearest_name(self):
        for name, shown, nearest in [
            ("HIERTOPO_NETWROK", "HIERTOPO_NETWROK", "HIERTOPO_NETWORK"),
            ("HIERTOPO_GPUSHARING", "HIERTOPO_GPUSHARING", "HIERTOPO_GPU_SHARING"),
            ("HIERTOPO_NETWORKPATH", "HIERTOPO_NETWORKPATH", "HIERTOPO_NETWORK_PATH"),
            ("hiertopo_mapper", "hiertopo_mapper", "HIERTOPO_MAPPER"),
            ("HIERTOPO_SEED\x1b", "HIERTOPO_SEED?", "HIERTOPO_SEED"),
        ]:
            self.assertEqual(
                self.warnings(**{name: "1"}),
                f"hiertopo: warning: unknown variable {shown}; the nearest is {nearest}\n")

    def test_every_variable_that_the_code_reads_is_known(self):
        sources = [path for folder in ("lib", "tools") for path in (ROOT / folder).rglob("*.[ch]")]
        names = {name for path in sources
                 for name in re.findall(r'env\w*\("(HIERTOPO_\w+)"', path.read_text())}
        self.assertIn("HIERTOPO_VERBOSE", names)
        self.assertEqual(self.warnings(HIERTOPO_GPU_SHARING="", **dict.fromkeys(names, "")), "")

    def test_only_the_first_rank_of_a_job_speaks(self):
        self.assertIn("HIERTOPO_X", self.warnings(HIERTOPO_X="", PMI_RANK="0"))
        later = {**os.environ, "HIERTOPO_X": "", "PMI_RANK": "1"}
        self.assertEqual(self.hiertopo(*SHOW, env=later).stderr, "")


if __name__ == "__main__":
    unittest.main()
