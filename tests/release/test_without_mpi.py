"""A build with -Dmpi=none, in the folder BUILD: it has no trace of MPI, and says what needs one."""

import os
import re
import unittest
from pathlib import Path

from harness import COMMAND, TWO_BY_TWO, CommandTest, write_pairs

BUILD = Path(os.environ["BUILD"])
PLACE = ["--place", "--local-rank", "0", "--local-size", "1"]


class Traces(CommandTest):
    def test_no_file_includes_mpi(self):
        headers = self.execute("ninja", "-C", str(BUILD), "-t", "deps").stdout
        self.assertIn("/hwloc.h", headers)
        self.assertEqual(re.findall(r".*/mpi\.h$", headers, re.MULTILINE), [])

    def test_nothing_links_mpi(self):
        for binary in [COMMAND, BUILD / "lib/libhiertopo.so", *BUILD.glob("bindings/*/*/*.so")]:
            with self.subTest(binary):
                libraries = re.findall(r"(\S+) =>", self.execute("ldd", str(binary)).stdout)
                self.assertIn("libhwloc.so.15", libraries)
                self.assertEqual([name for name in libraries if "mpi" in name], [])
                self.assertNotIn("MPI_", self.execute("nm", "-Du", str(binary)).stdout)


class Commands(CommandTest):
    def test_what_needs_mpi_says_so_and_does_nothing(self):
        traffic, program = write_pairs(4), ["--", "touch", "ran"]
        for words in (["show"], ["split", "socket"], ["split", "filesystem:."],
                      ["probe", "-o", "network"], ["run", *program],
                      ["run", "--record", "out", *program], ["run", "--traffic", traffic, *program],
                      ["run", "--collectives", *program],
                      ["run", *PLACE, "--store", "store", *program]):
            with self.subTest(words):
                self.assertRegex(self.hiertopo(*words, status=1).stderr, "needs MPI.*-Dmpi=none")
                self.assertEqual(os.listdir(), [traffic])

    def test_described_jobs_are_split(self):
        found = self.json_of("split", "socket", "--hosts", "1", "--node", TWO_BY_TWO)
        self.assertEqual([group["ranks"] for group in found["groups"]], [[0, 1], [2, 3]])

    def test_placing_becomes_the_program(self):
        done = self.hiertopo("run", *PLACE, "--", "sh", "-c", "echo ran$LD_PRELOAD")
        self.assertEqual(done.stdout, "ran\n")


if __name__ == "__main__":
    unittest.main()
