"""Made-up nodes of the kinds that people run on, at full size."""

from nodes import (AMAZON, AMD, CRAY, bitmap, ethernet, gpu, host_bridge, part, pci, switch, verbs,
                   write_topology)

BMC = pci("f1:00.0", "0300", "1a03")


def write_server(domains, packages, caches, cores):
    """`domains` has the devices of each NUMA node, which has so many L3 caches of so many cores.
    As on Linux, the second threads of all cores are numbered after the first."""
    total = len(domains) * caches * cores

    def cpus(first, count):
        return (2**count - 1 << first) * (1 + (1 << total))

    def cache(first, numa):
        inside = "".join(
            part("Core", core, cpus(core, 1), numa,
                 "".join(part("PU", cpu, 1 << cpu, numa) for cpu in (core, core + total)))
            for core in range(first, first + cores))
        return part("L3Cache", first, cpus(first, cores), numa, inside, depth=3, cache_type=0)

    def domain(number):
        first, numa = number * caches * cores, 1 << number
        own = cpus(first, caches * cores)
        inside = part("NUMANode", number, own, numa, local_memory=2**37)
        inside += "".join(cache(first + index * cores, numa) for index in range(caches))
        return part("Group", number, own, numa, inside + domains[number])

    each = len(domains) // packages
    text = "".join(part("Package", number, cpus(number * total // packages, total // packages),
                        2**each - 1 << number * each,
                        "".join(domain(number * each + index) for index in range(each)))
                   for number in range(packages))
    return write_topology(part("Machine", 0, cpus(0, total), 2**len(domains) - 1, text))


def write_infiniband_server(cards=1):
    """Two packages of two NUMA nodes of 12 cores. Each NUMA node has two PCI switches, each with a
    GPU and so many InfiniBand cards; the first also has the management's Ethernet and VGA."""
    def rail(n):
        return switch(f"{n + 1:02x}", gpu(f"{n + 1}0"), *[
            switch(f"{9 + n * cards + card:02x}",
                   verbs(f"{n + 1}{card + 1}:00.0", f"mlx5_{n * cards + card}", Port1State=4))
            for card in range(cards)])

    domains = [host_bridge(rail(2 * numa), rail(2 * numa + 1)) for numa in range(4)]
    domains[0] += host_bridge(ethernet("f0:00.0", "eno1"), BMC)
    return write_server(domains, packages=2, caches=1, cores=12)


def write_slingshot_server(vendor=CRAY, model="0501"):
    """One package of four NUMA nodes, each with two caches of 8 cores, two AMD dies and a NIC. The
    dies' numbers run against the NUMA nodes'."""
    return write_server([host_bridge(*[gpu(f"c{n}", f"rsmi{n}", vendor=AMD, kind="0380")
                                       for n in (6 - 2 * numa, 7 - 2 * numa)],
                                     ethernet(f"d{numa}:00.0", f"hsn{numa}", vendor, model))
                         for numa in range(4)], packages=1, caches=2, cores=8)


def write_efa_server(with_gpus=True):
    """Two packages of 48 cores, each with four PCI switches of a GPU and four EFAs."""
    def group(n):
        return switch(f"{n + 1:02x}", gpu(f"{n + 1}0") if with_gpus else "", *[
            switch(f"{n + 9:02x}", verbs(f"{n + 1}{k + 1}:00.0", f"rdmap{4 * n + k}", "0200",
                                         AMAZON, "efa1")).replace("0000:00:", f"0000:0{k + 1}:")
            for k in range(4)])

    return write_server([host_bridge(*map(group, range(4 * numa, 4 * numa + 4)))
                         for numa in range(2)], packages=2, caches=6, cores=8)


def write_hybrid_desktop():
    """Processors 0 to 7 are slow cores, and 8 to 13 fast ones."""
    cores = "".join(part("Core", cpu, 1 << cpu, 1, part("PU", cpu, 1 << cpu, 1))
                    for cpu in range(14))
    inside = part("NUMANode", 0, 0x3fff, 1, local_memory=2**35) + cores
    kinds = "".join(f'<cpukind cpuset="{bitmap(cpus)}" forced_efficiency="{rank}">\n'
                    f'<info name="CoreType" value="{name}"/>\n</cpukind>\n'
                    for rank, (cpus, name) in enumerate([(0xff, "IntelAtom"),
                                                         (0x3f00, "IntelCore")]))
    return write_topology(part("Machine", 0, 0x3fff, 1, part("Package", 0, 0x3fff, 1, inside))
                          + kinds)
