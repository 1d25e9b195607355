"""What the command makes of a Slurm allocation's variables and files."""

import json
import os
import unittest
from pathlib import Path

from harness import TWO_BY_TWO, CommandTest, write_pairs

JOB = {"SLURM_JOB_NODELIST": "a,b,c", "SLURM_TASKS_PER_NODE": "3(x2),2"}
PARTS = {"SLURM_JOB_NODELIST": "a", "SLURM_TASKS_PER_NODE": "2",
         "SLURM_JOB_NODELIST_HET_GROUP_0": "a", "SLURM_TASKS_PER_NODE_HET_GROUP_0": "2",
         "SLURM_JOB_NODELIST_HET_GROUP_1": "b,c", "SLURM_TASKS_PER_NODE_HET_GROUP_1": "4(x2)"}
SWITCHES = "SwitchName=x Nodes=a,c\nSwitchName=y Nodes=b,d\nSwitchName=top Switches=x,y\n"


class Allocation(CommandTest):
    def show(self, variables, *flags):
        environment = {**os.environ, "SLURM_CONF": "slurm.conf", **variables}
        return json.loads(self.hiertopo("show", "--hosts", "@slurm", "--node", TWO_BY_TWO, "--json",
                                        *flags, env=environment).stdout)

    def hosts(self, variables, *flags):
        job = self.show(variables, *flags)
        return "".join(job["hosts"][rank["host"]]["name"] for rank in job["ranks"])

    def leaves(self, *flags):
        return [host["switches"][-1:] for host in self.show(JOB, *flags)["hosts"]]

    def test_ranks_are_dealt_as_srun_would(self):
        for method, hosts in [("block", "aaabbbcc"), ("block:cyclic", "aaabbbcc"),
                              ("cyclic", "abcabcab"), ("cyclic:block", "abcabcab"),
                              ("plane=2", "aabbccab"), ("plane", "aabbccab"), ("", "aaabbbcc")]:
            job = JOB | {"SLURM_DISTRIBUTION": method, "SLURM_DIST_PLANESIZE": "2"}
            self.assertEqual(self.hosts(job), hosts, method)
            self.assertEqual(self.hosts(job, "--distribution", "block"), "aaabbbcc", method)

    def test_a_heterogeneous_job_has_all_its_components(self):
        self.assertEqual(self.hosts(PARTS), "aabbbbcccc")
        self.assertEqual(self.hosts(PARTS, "--ranks", "10"), "aabbbbcccc")
        self.assertEqual(self.hosts(PARTS | {"SLURM_DISTRIBUTION_HET_GROUP_1": "cyclic"}),
                         "aabcbcbcbc")
        self.assertEqual(self.hosts(PARTS, "--ranks", "6"), "aabbcc")
        self.assertEqual(self.hosts(PARTS | {"SLURM_JOB_NODELIST_HET_GROUP_1": "a,b"}),
                         "aaaaaabbbb")

    def test_a_step_of_one_component_has_that_one(self):
        self.assertEqual(self.hosts(PARTS, "--ranks", "2"), "aa")
        self.assertEqual(self.hosts(PARTS, "--ranks", "8"), "bbbbcccc")

    def test_the_switches_are_slurms_unless_others_are_given(self):
        Path("topology.conf").write_text(SWITCHES)
        self.assertEqual(self.leaves(), [["x"], ["y"], ["x"]])
        Path("own").write_text("SwitchName=s Nodes=a,b,c\n")
        self.assertEqual(self.leaves("--network", "own"), [["s"]] * 3)

    def test_a_topology_that_does_not_fit_is_passed_over(self):
        for text in ["SwitchName=x Nodes=a,b\n", "nonsense\n"]:
            Path("topology.conf").write_text(text)
            self.assertEqual(self.leaves(), [[]] * 3)

    def test_map_starts_from_the_jobs_distribution(self):
        for method, between_hosts in [("block", 4000), ("cyclic", 0)]:
            job = {"SLURM_JOB_NODELIST": "a,b", "SLURM_DISTRIBUTION": method}
            done = self.hiertopo("map", write_pairs(8), "--format", "slurm", "-o", "hosts",
                                 "--json", env={**os.environ, **job})
            self.assertEqual(json.loads(done.stdout)["between_hosts"]["before"], between_hosts)


if __name__ == "__main__":
    unittest.main()
