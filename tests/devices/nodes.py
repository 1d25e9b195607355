"""Small nodes with devices, as hwloc XML, and the base of the tests that use them."""

import os
import re
from pathlib import Path

from harness import CommandTest

NVIDIA, AMD, INTEL, MELLANOX, AMAZON, CRAY = "10de", "1002", "8086", "15b3", "1d0f", "17db"
# What --place reads or sets must not come from the shell that runs the tests.
PREFIXES = ("CUDA_ ROCR_ HIP_ ZE_ GPU_ KOKKOS_ OMP_ UCX_ FI_ NCCL_ MV2_ MVP_ SLURM_ PALS_ FLUX_"
            .split())
for name in [name for name in os.environ if name.startswith(tuple(PREFIXES))]:
    del os.environ[name]


def element(kind, inside="", **attributes):
    text = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'<object type="{kind}"{text}>\n{inside}</object>\n'


def os_device(name, kind, **facts):
    inside = "".join(f'<info name="{key}" value="{value}"/>\n' for key, value in facts.items())
    return element("OSDev", inside, name=name, osdev_type=kind)


def pci(address, kind, vendor, inside="", model="0001"):
    return element("PCIDev", inside, pci_busid=f"0000:{address}",
                   pci_type=f"{kind} [{vendor}:{model}] [0000:0000] 00")


def gpu(bus, *names, vendor=NVIDIA, model="0001", kind="0302", **facts):
    inside = "".join(os_device(name, 5, **facts) for name in names)
    return pci(f"{bus}:00.0", kind, vendor, inside, model)


def verbs(address, name, kind="0207", vendor=MELLANOX, model="0001", **facts):
    return pci(address, kind, vendor, os_device(name, 3, **facts), model)


def ethernet(address, name, vendor=INTEL, model="0001"):
    return pci(address, "0200", vendor, os_device(name, 2), model)


def host_bridge(*devices):
    return element("Bridge", "".join(devices), bridge_type="0-1", depth=0,
                   bridge_pci="0000:[00-ff]")


def switch(slot, *devices):
    return element("Bridge", "".join(devices), bridge_type="1-1", depth=1,
                   bridge_pci="0000:[00-ff]", pci_busid=f"0000:00:{slot}.0",
                   pci_type="0604 [10b5:0001] [0000:0000] 00")


def bitmap(bits):
    return ",".join(f"0x{bits >> shift & 0xffffffff:08x}"
                    for shift in reversed(range(0, max(bits.bit_length(), 1), 32)))


def part(kind, index, cpus, nodes, inside="", **more):
    return element(kind, inside, os_index=index, cpuset=bitmap(cpus), complete_cpuset=bitmap(cpus),
                   nodeset=bitmap(nodes), complete_nodeset=bitmap(nodes), **more)


def write_topology(text):
    Path("node.xml").write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n'
                                f'<topology version="2.0">\n{text}</topology>\n')
    return "node.xml"


def write_node(*packages, cores=2, gpu_memory=False):
    """Each argument holds the devices of a package, which has one NUMA node of 1 GiB."""
    text = ""
    for number, devices in enumerate(packages):
        cpus, own = (2**cores - 1) << number * cores, 1 << number
        inside = part("NUMANode", number, cpus, own, local_memory=2**30)
        if gpu_memory:
            inside += part("NUMANode", 8 + number, cpus, own << 8, local_memory=2**36,
                           subtype="GPUMemory")
            own |= own << 8
        for cpu in range(number * cores, (number + 1) * cores):
            inside += part("Core", cpu, 1 << cpu, own, part("PU", cpu, 1 << cpu, own))
        text += part("Package", number, cpus, own, inside + devices)
    nodes = (2**len(packages) - 1) * (0x101 if gpu_memory else 1)
    return write_topology(part("Machine", 0, 2**(cores * len(packages)) - 1, nodes, text))


def write_two_pairs(cores=2):
    """Each package has a GPU and a NIC. The first has GPU 1 and mlx5_1."""
    return write_node(host_bridge(gpu("81"), verbs("82:00.0", "mlx5_1")),
                      host_bridge(gpu("01"), verbs("02:00.0", "mlx5_0")), cores=cores)


def expand(ranges):
    """The numbers of a list such as 0-3,8."""
    return {number for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges)
            for number in range(int(first), int(last or first) + 1)}


def read_table(text):
    """The rows that --dry-run prints."""
    rows = []
    for line in text.splitlines():
        cells = re.split(r"  +", line)
        if cells[0].isdigit():
            row = dict(zip(["rank", "cores", "cpus", "numa", "gpu", "nic"], cells))
            rows.append(row | dict(word.split("=", 1) for word in cells[6].split()))
    return rows


def column(rows, key):
    return [row.get(key) for row in rows]


class DeviceTest(CommandTest):
    def run_with(self, *words, status=0, **variables):
        return self.hiertopo(*map(str, words), status=status, env=os.environ | variables)

    def preview(self, node, ranks, *flags, **variables):
        return read_table(self.run_with("run", "--place", "--dry-run", "--node", node,
                                        "--local-size", ranks, *flags, **variables).stdout)
