"""Recorded nodes. hwloc-calc judges what is local, and centres' tables what is best."""

import json
import os
import unittest
from collections import Counter
from functools import cache
from pathlib import Path
from subprocess import check_output

from nodes import DeviceTest, column, expand

FOLDER = Path(os.environ["TEST_DATA"], "machines")
GPUS = {"sierra": 4, "tioga": 8, "tuolumne": 4, "sapphirerapids": 4, "juwels": 4, "dgx2": 16}


def node_of(name):
    return str(next(FOLDER.glob(name + "*.xml")))


@cache
def calc(node, *words):
    return expand(check_output(["hwloc-calc", "-i", node, *words], text=True, timeout=60))


def local_to(node, device, kind="pu"):
    return calc(node, "--po", "-I", kind, "pci=" + device["bus_id"])


class RealNodes(DeviceTest):
    def place(self, node, ranks, *flags):
        return json.loads(self.run_with("show", "--place", "--json", "--node", node, "--hosts", 1,
                                        "--ranks", ranks, *flags).stdout)["ranks"]

    def check(self, node, gpu_count, count):
        ranks = self.place(node, count)
        everything = calc(node, "--po", "-I", "pu", "all")
        bindings = [expand(rank["cpus"]) or everything for rank in ranks]
        self.assertLessEqual(set().union(*bindings), everything)
        if count <= len(everything):
            self.assertEqual(len(set().union(*bindings)), sum(map(len, bindings)))

        loads = Counter(rank["gpu"]["number"] for rank in ranks if rank["gpu"])
        self.assertEqual(len(loads), min(count, gpu_count))
        if gpu_count:
            self.assertEqual(sum(loads.values()), count)
            self.assertLessEqual(max(loads.values()) - min(loads.values()), 1)
        for rank, binding in zip(ranks, bindings):
            if gpu_count:
                self.assertLessEqual(binding, local_to(node, rank["gpu"]))
            # Only one port of the Sapphire Rapids node is active.
            if gpu_count and rank["nic"] and "sapphire" not in node:
                self.assertTrue(local_to(node, rank["nic"], "numa")
                                & local_to(node, rank["gpu"], "numa"))
        self.assertEqual([expand(row["cpus"]) for row in self.preview(node, count)], bindings)

    def test_every_rank_has_its_own_cores_beside_its_gpu(self):
        nodes = sorted(FOLDER.glob("*.xml"))
        self.assertGreaterEqual(len(nodes), 10)
        for node in nodes:
            for count in (1, 3, 4, 8, 14):
                with self.subTest(node=node.name, ranks=count):
                    self.check(str(node), GPUS.get(node.name.split("-")[0], 0), count)

    def test_tioga(self):
        """The table in Oak Ridge's user guides of Crusher and Frontier, which have this node."""
        rows = self.preview(node_of("tioga"), 8)
        self.assertEqual(column(rows, "cpus"),
                         [f"{cpu}-{cpu + 7},{cpu + 64}-{cpu + 71}" for cpu in range(0, 64, 8)])
        self.assertEqual(column(rows, "ROCR_VISIBLE_DEVICES"), list("45236701"))

    def test_juwels_booster(self):
        """The NUMA nodes of the GPUs 0 to 3, as POP's study of GPU affinity there lists them."""
        node = node_of("juwels")
        rows = self.preview(node, 4, "--cores-per-rank", 6)
        self.assertEqual({row["CUDA_VISIBLE_DEVICES"]: row["numa"] for row in rows},
                         dict(zip("0123", "3175")))
        self.assertEqual([expand(rank["cpus"])
                          for rank in self.place(node, 4, "--cores-per-rank", 6)],
                         [calc(node, "--po", "-I", "pu", f"numa:{numa}") for numa in (1, 3, 5, 7)])

    def test_tioga_under_slurms_gpus_per_task(self):
        for number in "0123":
            row, = self.preview(node_of("tioga"), 1, ROCR_VISIBLE_DEVICES=number,
                                CUDA_VISIBLE_DEVICES=number)
            self.assertEqual(row["gpu"].split()[0], number)
            self.assertEqual(row.get("CUDA_VISIBLE_DEVICES", number), "0")

    def test_raptor_lakes_performance_cores_come_first(self):
        node = node_of("raptorlake")
        fast = calc(node, "--cpukind", "CoreType=IntelCore", "--po", "-I", "pu", "all")
        bindings = [expand(row["cpus"]) for row in self.preview(node, 4, OMP_NUM_THREADS="1")]
        self.assertEqual(len(set().union(*bindings) & fast), 8)

    def test_small_cases(self):
        for name, ranks, key, values in [
            ("four-rails", 4, "NCCL_IB_HCA", [None] * 4),
            ("four-rails", 4, "UCX_NET_DEVICES", [f"mlx5_{n}:1" for n in range(4)]),
            ("display-gpu", 4, "CUDA_VISIBLE_DEVICES", list("0124")),
            ("mixed-vendors", 2, "CUDA_VISIBLE_DEVICES", list("00")),
            ("port12", 2, "UCX_NET_DEVICES", ["mlx4_0:1", "mlx4_0:2"]),
        ]:
            rows = self.preview(FOLDER.parent / "cases" / f"{name}.xml", ranks)
            self.assertEqual(column(rows, key), values, name)

    def test_no_rank_gets_a_port_that_is_down(self):
        job = self.json_of("show", "--node", node_of("sapphirerapids"), "--ranks-per-host", "8")
        self.assertEqual([rank["nic"]["names"] for rank in job["ranks"]], ["hsi0,mlx5_0"] * 8)


if __name__ == "__main__":
    unittest.main()
