"""What `run --place` gives on realistic nodes, and that its variables suit their readers."""

import ctypes.util
import os
import sys
import unittest
from collections import Counter

from nodes import (AMD, DeviceTest, column, ethernet, expand, gpu, host_bridge, read_table, verbs,
                   write_node, write_two_pairs)
from servers import (write_efa_server, write_hybrid_desktop, write_infiniband_server,
                     write_slingshot_server)


class ServerTest(DeviceTest):
    def warnings(self, node, ranks, *flags, **variables):
        return self.run_with("run", "--place", "--dry-run", "--node", node, "--local-size", ranks,
                             *flags, **variables).stderr


class Cores(ServerTest):
    def test_every_rank_has_its_own_cores_beside_its_gpu(self):
        for write, cores, numa_of in [(write_infiniband_server, 48, lambda n: n // 2),
                                      (write_slingshot_server, 64, lambda n: 3 - n // 2),
                                      (write_efa_server, 96, lambda n: n // 4)]:
            node = write()
            for ranks in (4, 8, 16):
                rows = self.preview(node, ranks)
                gpus = [int(row["gpu"].split()[0]) for row in rows]
                bindings = [expand(row["cpus"]) for row in rows]
                self.assertEqual(set(Counter(gpus).values()), {max(1, ranks // 8)})
                self.assertEqual(column(rows, "numa"), [str(numa_of(n)) for n in gpus])
                self.assertEqual(len(set().union(*bindings)), sum(map(len, bindings)))
                if ranks <= 8 and write != write_efa_server:
                    self.assertEqual(set(column(rows, "cores")), {str(cores // ranks)})
            self.assertEqual(self.warnings(node, 8), "")

    def test_fast_cores_come_first(self):
        node = write_hybrid_desktop()
        for ranks, threads, fast in [(4, 1, 4), (1, 4, 4), (3, 2, 6), (8, 1, 6)]:
            rows = self.preview(node, ranks, OMP_NUM_THREADS=str(threads))
            cpus = expand(",".join(column(rows, "cpus")))
            self.assertEqual((len(cpus), len(cpus - set(range(8)))), (ranks * threads, fast))

    def test_too_few_for_the_threads_are_told(self):
        self.assertIn("asks for 6 threads, but the host leaves local rank 0 only 4 cores",
                      self.warnings("core:8 pu:1", 2, OMP_NUM_THREADS="6"))
        self.assertEqual(self.warnings("core:8 pu:2", 2, OMP_NUM_THREADS="8"), "")

    def test_torchruns_one_thread_is_no_wish(self):
        rows = self.preview("core:8 pu:1", 2, OMP_NUM_THREADS="1", TORCHELASTIC_RUN_ID="none")
        self.assertEqual(column(rows, "cpus"), ["0-3", "4-7"])


class Gpus(ServerTest):
    def test_a_display_card_is_passed_over_and_still_counted(self):
        node = write_node(host_bridge(gpu("01"), gpu("02", kind="0300", model="0002"), gpu("03")),
                          cores=4)
        self.assertEqual(column(self.preview(node, 2), "CUDA_VISIBLE_DEVICES"), ["0", "2"])
        self.assertEqual(column(self.preview(node, 2, "--all-gpus"), "CUDA_VISIBLE_DEVICES"),
                         ["0,2", "2,0"])
        self.assertEqual(self.warnings(node, 2), "")
        self.assertIn("there for a display", self.warnings(node, 3))
        row, = self.preview(node, 1, CUDA_VISIBLE_DEVICES="1", CUDA_DEVICE_ORDER="PCI_BUS_ID")
        self.assertEqual(row["gpu"], "1 (0000:02:00.0)")

    def test_many_cards_with_outputs_are_there_to_compute(self):
        node = write_node(host_bridge(gpu("01", kind="0300"), gpu("02", kind="0300"),
                                      gpu("03", model="0002")), cores=3)
        self.assertEqual(column(self.preview(node, 3), "CUDA_VISIBLE_DEVICES"), list("012"))

    def test_a_ryzens_own_graphics_counts_only_alone(self):
        ryzen = gpu("01", "rsmi0", vendor=AMD, kind="0300", model="164e")
        for card, variable, value in [
            (gpu("03", "rsmi1", vendor=AMD, kind="0300", model="744c"), "ROCR", "1"),
            (gpu("03", kind="0300"), "CUDA", "0"), ("", "ROCR", "0"),
        ]:
            node = write_node(host_bridge(ryzen, card))
            self.assertEqual(column(self.preview(node, 2), f"{variable}_VISIBLE_DEVICES"),
                             [value] * 2)
            self.assertEqual(self.warnings(node, 1), "")

    def test_ranks_get_one_vendor(self):
        node = write_node(host_bridge(gpu("01")), host_bridge(gpu("81", "rsmi0", vendor=AMD)))
        for variables, number in [({}, "0"), ({"ROCR_VISIBLE_DEVICES": "0"}, "1")]:
            rows = self.preview(node, 2, **variables)
            self.assertEqual([row["gpu"][0] for row in rows], [number] * 2)
        self.assertIn("only NVIDIA's; for AMD's, set ROCR_VISIBLE_DEVICES", self.warnings(node, 2))
        self.assertIn("several vendors", self.run_with("show", "--node", node).stdout)

    def test_what_cannot_be_tied_to_devices_is_dealt_by_entry(self):
        for cards in (1, 2):
            node = write_node(host_bridge(*[gpu(f"0{n + 1}", f"nvml{n}", NVIDIAUUID=f"GPU-a{n}")
                                            for n in range(cards)]), cores=4)
            for entries in (["MIG-11", "MIG-22"], ["MIG-GPU-a0/1/0", "MIG-GPU-a0/2/0"],
                            ["GPU-unknown1", "GPU-unknown2"]):
                rows = self.preview(node, 4, CUDA_VISIBLE_DEVICES=",".join(entries))
                self.assertEqual(column(rows, "CUDA_VISIBLE_DEVICES"), entries * 2)

    def test_lists_that_slurm_sets_alike_name_a_gpu_each(self):
        """HIP reads CUDA's list, and OpenCL the ordinals, within what ROCr's leaves."""
        node = write_slingshot_server()
        names = ["ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"]
        for given, own in [("0", ["0"]), ("3", ["3"]), ("2,3", ["2", "3"]), ("0,1", ["0", "1"])]:
            rows = self.preview(node, len(own), **dict.fromkeys(names, given))
            self.assertEqual([[row.get(name, given) for name in names] for row in rows],
                             [[number, "0", "0"] for number in own])
            self.assertEqual([row["gpu"][0] for row in rows], own)

    def test_kokkos_takes_the_ranks_own_of_all_gpus(self):
        for rank, row in enumerate(self.preview(write_infiniband_server(), 8, "--all-gpus")):
            listed = row["CUDA_VISIBLE_DEVICES"].split(",")
            self.assertEqual(len(listed), 8)
            self.assertEqual(listed[int(row.get("KOKKOS_DEVICE_ID", rank))], row["gpu"][0])

    def test_kokkos_own_list_counts_within_the_ranks(self):
        every = "0,1,2,3,4,5,6,7"
        for flags in [[], ["--all-gpus"]]:
            rows = self.preview(write_infiniband_server(), 8, *flags, KOKKOS_VISIBLE_DEVICES=every)
            for rank, row in enumerate(rows):
                inner = row.get("KOKKOS_VISIBLE_DEVICES", every).split(",")
                device = int(inner[int(row.get("KOKKOS_DEVICE_ID", rank % len(inner)))])
                self.assertEqual(row["CUDA_VISIBLE_DEVICES"].split(",")[device], row["gpu"][0])

    def test_getting_nothing_is_told(self):
        unlike = host_bridge(gpu("01", vendor=AMD), gpu("02", vendor=AMD, model="0002"))
        self.assertIn("no variable can select", self.warnings(write_node(unlike), 2))
        node = write_two_pairs()
        self.assertIn("ranks get no GPU", self.warnings(node, 2, CUDA_VISIBLE_DEVICES="7"))
        self.assertIn("--all-gpus changes nothing",
                      self.warnings(node, 1, "--all-gpus", CUDA_VISIBLE_DEVICES="1"))


class Nics(ServerTest):
    def test_nccl_sees_the_same_in_all_ranks(self):
        others = ",".join(f"mlx5_{n}" for n in range(1, 8))
        for write, flags, variable, value in [
            (write_infiniband_server, [], "NCCL_IB_HCA", None),
            (write_infiniband_server, ["--nics", "^mlx5_0"], "NCCL_IB_HCA", "=" + others),
            (write_slingshot_server, [], "FI_CXI_DEVICE_NAME", None),
            (write_slingshot_server, ["--nics", "^hsn1"], "FI_CXI_DEVICE_NAME", "cxi0,cxi2,cxi3"),
            (write_efa_server, [], "FI_EFA_IFACE", None),
        ]:
            self.assertEqual(column(self.preview(write(), 8, *flags), variable), [value] * 8)
        node = write_node(host_bridge(gpu("01"), ethernet("02:00.0", "eth0")),
                          host_bridge(gpu("81"), ethernet("82:00.0", "eth1")))
        self.assertEqual(column(self.preview(node, 2, "--nics", "eth"), "NCCL_SOCKET_IFNAME"),
                         ["=eth0,eth1"] * 2)

    def test_a_rank_gets_all_the_cards_beside_its_gpu(self):
        for cards in (1, 2):
            for row in self.preview(write_infiniband_server(cards), 8):
                first = int(row["gpu"][0]) * cards
                self.assertEqual(sorted(row["UCX_NET_DEVICES"].split(",")),
                                 sorted(f"mlx5_{n}:1" for n in range(first, first + cards)))

    def test_each_gpu_has_its_four_efas(self):
        for row in self.preview(write_efa_server(), 8):
            first = 4 * int(row["gpu"][0])
            self.assertEqual(set(row["nic"].split(",")), {f"rdmap{first + n}" for n in range(4)})

    def test_without_gpus_the_ranks_share_out_all_cards(self):
        rows = self.preview(write_efa_server(with_gpus=False), 8)
        lists = [row["FI_EFA_IFACE"].split(",") for row in rows]
        self.assertEqual(list(map(len, lists)), [4] * 8)
        self.assertEqual(len(set(sum(lists, []))), 32)

    def test_the_ports_of_one_device_are_shared_out(self):
        both = {"Port1State": 4, "Port2State": 4}
        for facts, ranks, ports in [
            (both, 1, ["a:1,a:2"]), (both, 2, ["a:1", "a:2"]),
            (both, 4, ["a:1", "a:1", "a:2", "a:2"]),
            (both | {"Port1LID": "0x0", "Port2LID": "0x7"}, 2, ["a:2", "a:2"]),
        ]:
            node = write_node(host_bridge(verbs("01:00.0", "a", **facts)), cores=4)
            self.assertEqual(column(self.preview(node, ranks), "UCX_NET_DEVICES"), ports)

    def test_cassini_2_is_slingshot(self):
        node = write_node(host_bridge(ethernet("01:00.0", "eno1", "1590"),
                                      ethernet("02:00.0", "hsn0", "1590", "0371")))
        self.assertEqual(column(self.preview(node, 2), "FI_CXI_DEVICE_NAME"), ["cxi0"] * 2)


class Runtimes(ServerTest):
    ALONE = ["run", "--place", "--local-rank", 0, "--local-size", 1]

    @unittest.skipUnless(ctypes.util.find_library("gomp"), "there is no libgomp")
    def test_a_program_that_loads_openmp_keeps_its_cores(self):
        script = ("import ctypes, os; before = os.sched_getaffinity(0); "
                  "ctypes.CDLL('libgomp.so.1'); print(before == os.sched_getaffinity(0))")
        for variables in [{}, {"OMP_NUM_THREADS": str(len(os.sched_getaffinity(0)))}]:
            done = self.run_with(*self.ALONE, sys.executable, "-c", script, **variables)
            self.assertEqual(done.stdout, "True\n")

    def test_threads_that_the_user_binds_get_places(self):
        row, = self.preview("core:4 pu:2", 1, OMP_PROC_BIND="spread")
        self.assertEqual((row["OMP_NUM_THREADS"], row["OMP_PLACES"]), ("4", "cores"))

    def test_mvapich_does_not_bind_again_unless_asked(self):
        for variables, value in [({}, "0"), ({"MV2_CPU_MAPPING": "0:1"}, None)]:
            row, = read_table(self.run_with(*self.ALONE, "--dry-run", **variables).stdout)
            self.assertEqual((row.get("MV2_ENABLE_AFFINITY"), row["MVP_ENABLE_AFFINITY"]),
                             (value, "0"))


if __name__ == "__main__":
    unittest.main()
