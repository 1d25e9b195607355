"""The command replaces only files of the kind that it writes, and none after a wrong launch."""

import os
import unittest
from itertools import product
from pathlib import Path

from harness import COMMAND, HERE, TWO_BY_TWO, CommandTest, write_pairs
from test_live import LOCAL

LAUNCH = str(HERE.parent / "support/launch")
MAP = ["map", "pairs.mtx", "--hosts", "a,b", "--node", TWO_BY_TWO]
FOREIGN = [b"\x7fELF\x02\x01\x01\0\0", b"#!/bin/sh\nsrun app\n", b"Some notes.\n", b"2 1\n2\n1\n",
           b"SwitchName=s Nodes=a,b\n", b'<svg xmlns="http://www.w3.org/2000/svg"/>\n',
           b"precious\n", b"0,5\n5,0\n", b"12\n7\n12\n", b"size\n1,2\n"]


class Files(CommandTest):
    def setUp(self):
        super().setUp()
        write_pairs(8)

    def assert_refused(self, path, *words, message="choose another name", status=1, **options):
        before = Path(path).read_bytes()
        done = self.execute(*words, status=status, **options)
        self.assertIn(message, done.stderr)
        self.assertEqual(Path(path).read_bytes(), before)

    def test_map_leaves_other_files(self):
        flags = [["-o"], ["--format", "slurm", "-o"], ["--format", "hydra", "-o"], ["--svg"]]
        for content, words in product(FOREIGN, flags):
            with self.subTest(content=content, words=words):
                Path("file").write_bytes(content)
                self.assert_refused("file", COMMAND, *MAP, *words, "file")

    def test_map_replaces_its_own(self):
        write_pairs(3000)
        for name in ["mapping", "rankfile", "hydra", "slurm", "cray", "rankfile", "mapping"]:
            for _ in range(2):
                self.hiertopo(*MAP, "--format", name, "-o", "file", "--svg", "svg",
                              "--hosts", "n[1-750]", "--effort", "fast")
        self.assertEqual(sorted(map(int, Path("file").read_text().split())), list(range(3000)))

    def test_only_a_slurm_file_replaces_a_list_of_words(self):
        Path("file").write_text("numpy\nscipy\n")
        for name in ["mapping", "rankfile", "hydra", "cray"]:
            self.assert_refused("file", COMMAND, *MAP, "--format", name, "-o", "file")
        for _ in range(2):
            self.hiertopo(*MAP, "--format", "slurm", "-o", "file")
        self.assertEqual(sorted(Path("file").read_text().split()), list("aaaabbbb"))

    def test_probe_leaves_other_files(self):
        for content in FOREIGN:
            Path("file").write_bytes(content)
            self.assert_refused("file", LAUNCH, "1", COMMAND, "probe", "-o", "file")

    def test_a_probe_of_one_host_replaces_only_its_like(self):
        for hosts in ["1", "1", "1,1", "1,1"]:
            self.execute(LAUNCH, hosts, COMMAND, "probe", "-o", "net", "--time-limit", "1")
        self.assert_refused("net", LAUNCH, "2", COMMAND, "probe", "-o", "net",
                            message="this job has one")

    def test_show_leaves_other_files(self):
        Path("net").write_text("SwitchName=s Nodes=a,b\n")
        for name in ["placement", "node0.xml", "network"]:
            Path(name).write_text("a 0\n")
            self.assert_refused(name, COMMAND, "show", "--hosts", "a,b", "--network", "net",
                                "--save", ".")
            Path(name).unlink()

    def test_show_replaces_a_saved_job_but_not_its_input(self):
        for hosts in ["2", "3"]:
            self.hiertopo("show", "--hosts", hosts, "--ranks-per-host", "1", "--save", "job")
        self.assertIn("host2", Path("job/placement").read_text())
        self.assert_refused("job/placement", COMMAND, "show", "--placement", "job/placement",
                            "--save", "job", message="is an input", status=2)
        self.assert_refused("job/placement", LAUNCH, "1", COMMAND, "show", "--save", "job",
                            message="this job has one")

    def test_a_task_that_mpi_sees_alone_writes_nothing(self):
        task = LOCAL | {"LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "4", "RANK": "0", "WORLD_SIZE": "4"}
        for words in [["probe", "-o", "net"], ["show", "--save", "job"], ["split", "host"]]:
            done = self.hiertopo(*words, env={**os.environ, **task}, status=1)
            self.assertIn("started 4 tasks, but MPI sees each alone", done.stderr)
            self.assertEqual([done.stdout, os.listdir()], ["", ["pairs.mtx"]])


if __name__ == "__main__":
    unittest.main()
