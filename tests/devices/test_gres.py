"""Which GPUs are a Slurm job's where no cgroup says so. The variables and scontrol's lines are as
Slurm 22.05 has them."""

import os
import unittest
from pathlib import Path

from nodes import DeviceTest, gpu, host_bridge, write_node

ANSWER = """JobId=7 JobName=app
   NumNodes=3 NumCPUs=6 NumTasks=6 CPUs/Task=1 ReqB:S:C:T=0:0:*:*
   JOB_GRES=gpu:6
     Nodes=n[0,10] CPU_IDs=0-1 Mem=0 GRES=gpu:2(IDX:0-1)
     Nodes=n1 CPU_IDs=2-3 Mem=0 GRES=nic:1(IDX:0),gpu:a:1(IDX:2),gpu:b:1(IDX:3)
"""


class Gres(DeviceTest):
    def gpus(self, **variables):
        """Those of a job's two ranks, and the warnings."""
        node = write_node(host_bridge(gpu("01"), gpu("02")), host_bridge(gpu("81"), gpu("82")))
        variables |= {"SLURM_JOB_ID": "7", "SLURMD_NODENAME": "n1",
                      "PATH": f"{os.getcwd()}:{os.environ['PATH']}"}
        done = [self.run_with("run", "--place", "--node", node, "--local-rank", rank,
                              "--local-size", 2, "sh", "-c", 'printf %s "$CUDA_VISIBLE_DEVICES"',
                              **variables) for rank in range(2)]
        return [rank.stdout for rank in done], done[0].stderr

    def let_scontrol_say(self, text):
        Path("scontrol").write_text(f'#!/bin/sh\n[ "$*" = "-d show job 7" ] && cat <<E\n{text}E\n')
        Path("scontrol").chmod(0o755)

    def test_its_variables_name_them(self):
        self.let_scontrol_say("")
        for variables in [{"SLURM_STEP_GPUS": "2,3", "SLURM_JOB_GPUS": "0,1"},
                          {"SLURM_JOB_GPUS": "2,3", "SLURM_JOB_NUM_NODES": "1"}]:
            self.assertEqual(self.gpus(**variables)[0], ["2", "3"])

    def test_else_scontrol_does(self):
        self.let_scontrol_say(ANSWER)
        for variables in [{}, {"SLURM_JOB_GPUS": "0,1", "SLURM_JOB_NUM_NODES": "3"}]:
            self.assertEqual(self.gpus(SLURM_GPUS_ON_NODE="2", **variables)[0], ["2", "3"])

    def test_not_knowing_is_told(self):
        self.let_scontrol_say("")
        self.assertIn("does not say which GPUs", self.gpus(SLURM_GPUS_ON_NODE="2")[1])
        self.assertNotIn("Slurm", self.gpus(SLURM_GPUS_ON_NODE="4")[1])

    def test_a_job_that_asked_for_none_gets_none(self):
        Path("slurm.conf").write_text("GresTypes=nic,gpu\n")
        gpus, warnings = self.gpus(SLURM_CONF="slurm.conf")
        self.assertEqual(gpus, ["", ""])
        self.assertIn("asked Slurm for no GPU", warnings)
        self.assertEqual(self.gpus(SLURM_CONF="slurm.conf", CUDA_VISIBLE_DEVICES="0,1")[0],
                         ["0", "1"])

    def test_also_where_an_included_file_has_the_gres(self):
        Path("etc").mkdir()
        Path("etc/slurm.conf").write_text("Include absent.conf\ninclude site.conf # ours\n")
        Path("etc/site.conf").write_text("  GresTypes=gpu\n")
        self.assertEqual(self.gpus(SLURM_CONF="etc/slurm.conf")[0], ["", ""])

    def test_unless_slurm_allocates_none(self):
        Path("slurm.conf").write_text("# GresTypes=gpu\nInclude slurm.conf\n")
        self.assertEqual([int(n) // 2 for n in self.gpus(SLURM_CONF="slurm.conf")[0]], [0, 1])


if __name__ == "__main__":
    unittest.main()
