"""Discovery on made-up copies of /sys, /proc and /dev. A missing device file stands for one that
the cgroup forbids."""

import os
import shutil
import unittest
from pathlib import Path

from nodes import AMD, CRAY, INTEL, MELLANOX, NVIDIA, DeviceTest, column, read_table


def write(path, text=""):
    path = Path("root", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def add_pci(bus, kind, vendor):
    folder = f"sys/bus/pci/devices/0000:{bus:02x}:00.0"
    for name, value in [("class", kind + "00"), ("vendor", vendor), ("device", "0001")]:
        write(f"{folder}/{name}", "0x" + value)
    return folder


def add_nvidia(bus, minor, is_allowed):
    add_pci(bus, "0302", NVIDIA)
    write("dev/nvidiactl")
    write(f"proc/driver/nvidia/gpus/0000:{bus:02x}:00.0/information",
          f"Model: \t\t A\nGPU UUID: \t GPU-{bus}abc\nDevice Minor: \t {minor}")
    if is_allowed:
        write(f"dev/nvidia{minor}")


def add_kfd_node(number, bus, partition, is_allowed):
    write(f"sys/class/kfd/kfd/topology/nodes/{number}/properties",
          f"simd_count {8 if bus else 0}\nlocation_id {bus << 8 | partition}\ndomain 0\n"
          f"drm_render_minor {128 + number}")
    if is_allowed:
        write(f"dev/dri/renderD{128 + number}")


class Drivers(DeviceTest):
    def setUp(self):
        super().setUp()
        write("proc/cpuinfo")
        write("sys/devices/system/cpu/online", f"0-{os.cpu_count() - 1}")
        for cpu in range(os.cpu_count()):
            folder = f"sys/devices/system/cpu/cpu{cpu}/topology"
            write(f"{folder}/thread_siblings", f"{1 << cpu % 32:x}" + ",00000000" * (cpu // 32))
            write(f"{folder}/core_id", cpu)

    def discover(self, ranks, **variables):
        return read_table(self.run_with("run", "--place", "--dry-run", "--local-size", ranks,
                                        HWLOC_FSROOT="root", HWLOC_COMPONENTS="linux,stop",
                                        **variables).stdout)

    def test_nvidias_numbers_count_the_cgroups_gpus(self):
        for bus, minor in enumerate([2, 3, 0, 1], 1):
            add_nvidia(bus, minor, is_allowed=bus > 2)
        rows = self.discover(2)
        self.assertEqual(column(rows, "gpu"), ["2 (0000:03:00.0)", "3 (0000:04:00.0)"])
        self.assertEqual(column(rows, "CUDA_VISIBLE_DEVICES"), ["0", "1"])
        for value in ["1", "GPU-4abc"]:
            self.assertEqual(self.discover(1, CUDA_VISIBLE_DEVICES=value)[0]["gpu"],
                             "3 (0000:04:00.0)")

    def test_amds_partitions_come_in_the_drivers_order(self):
        for bus in (1, 2):
            add_pci(bus, "1200", AMD)
        for number, (bus, partition) in enumerate([(0, 0), (2, 0), (2, 1), (1, 0), (1, 1)]):
            add_kfd_node(number, bus, partition, is_allowed=number != 2)
        self.assertEqual({row["gpu"]: row["ROCR_VISIBLE_DEVICES"] for row in self.discover(3)},
                         {"0 (0000:01:00.0)": "1", "1 (0000:01:00.0)": "2",
                          "2 (0000:02:00.0)": "0"})

    def test_intels_tiles(self):
        for bus in (1, 2):
            folder = add_pci(bus, "0380", INTEL)
            write(f"{folder}/tile0/gt0")
            write(f"{folder}/tile1/gt1")
            write(f"sys/bus/pci/drivers/xe/0000:0{bus}:00.0/drm/renderD{127 + bus}/dev")
        write("dev/dri/renderD129")
        self.assertEqual({row["gpu"]: row["ZE_AFFINITY_MASK"] for row in self.discover(2)},
                         {"2 (0000:02:00.0)": "0", "3 (0000:02:00.0)": "1"})

    def test_a_radeon_goes_before_a_ryzens_own_graphics(self):
        for number, (bus, model) in enumerate([(1, "164e"), (3, "744c")]):
            write(f"{add_pci(bus, '0300', AMD)}/device", "0x" + model)
            add_kfd_node(number, bus, 0, is_allowed=True)
        self.assertEqual(column(self.discover(2), "ROCR_VISIBLE_DEVICES"), ["1", "1"])

    def test_a_card_without_its_device_file_is_out(self):
        for bus in (1, 2):
            folder = Path("root", add_pci(bus, "0207", MELLANOX))
            real = Path(f"root/sys/devices/pci0000:00/{folder.name}")
            real.parent.mkdir(exist_ok=True)
            folder.rename(real)
            folder.symlink_to(f"../../../devices/pci0000:00/{folder.name}")
            name = f"mlx5_{bus - 1}"
            write(f"{real.relative_to('root')}/infiniband/{name}/ports/1/state", "4: ACTIVE")
            Path("root/sys/class/infiniband").mkdir(parents=True, exist_ok=True)
            Path("root/sys/class/infiniband", name).symlink_to(
                f"../../devices/pci0000:00/{folder.name}/infiniband/{name}")
        write("dev/infiniband/uverbs0")
        self.assertEqual(column(self.discover(2), "UCX_NET_DEVICES"), ["mlx5_0:1", "mlx5_1:1"])
        for where in ["sys/class/infiniband_verbs",
                      "sys/bus/pci/devices/0000:0{}:00.0/infiniband_verbs"]:
            for bus in (1, 2):
                write(f"{where.format(bus)}/uverbs{bus - 1}/ibdev", f"mlx5_{bus - 1}")
            self.assertEqual(column(self.discover(2), "UCX_NET_DEVICES"), ["mlx5_0:1"] * 2)
            shutil.rmtree("root/sys/class/infiniband_verbs", ignore_errors=True)

    def test_slingshot_without_a_link_is_out(self):
        for bus, state in [(1, "down"), (2, "up")]:
            folder = add_pci(bus, "0200", CRAY)
            write(f"{folder}/net/hsn{bus}/operstate", state)
            write(f"{folder}/cxi/cxi{bus + 4}/dev")
        self.assertEqual(column(self.discover(2), "FI_CXI_DEVICE_NAME"), ["cxi6", "cxi6"])


if __name__ == "__main__":
    unittest.main()
