#!/usr/bin/env python3
"""Times our collectives and those of Open MPI's tuned and HAN and of MPICH 5 on an emulated
cluster, all with the same sizes, rate and repeats. Prints a line for each, for tabulate.py."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from layouts import COLLECTIVES, CONTENDERS, LAYOUTS, RANKS, Layout, argument, limit

CLUSTER = Path(__file__).resolve().parents[2] / "support" / "cluster"
COUNTERS = "/proc/1/net/dev"  # the cluster's first process sees the ports of all switches


def describe(layout: Layout, rate: float | None) -> str:
    leaves = layout.leaves.split()
    lines = [f"SwitchName=s{i} Nodes={hosts}" for i, hosts in enumerate(leaves)]
    lines.append(f"SwitchName=top Switches=s[0-{len(leaves) - 1}]")
    lines += [f"LevelName={level} Rate={rate:.0f}" for level in ("host", "switch") if rate]
    return "\n".join(lines) + "\n"


def launcher(mpi: str, mpiexec: str, layout: Layout, folder: Path) -> list[str]:
    hosts = folder / "hosts"
    if mpi == "mpich":  # which takes a repeated name for another node, so ranks are mapped
        names = sorted(set(layout.hosts))
        hosts.write_text("".join(f"n{name}\n" for name in names))
        ranks = ",".join(f"({digit},1,1)" for digit in layout.hosts)
        return [mpiexec, "-f", str(hosts), "-rankmap", f"(vector,{ranks})", "-n", str(RANKS),
                "-genv", "MPIR_CVAR_CH4_NETMOD", "ofi",
                "-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1",  # or waiting ranks keep the cores
                "-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "2"]
    hosts.write_text("".join(f"n{digit}\n" for digit in layout.hosts))
    return [mpiexec, "--oversubscribe", "--bind-to", "none", "--hostfile", str(hosts),
            "--mca", "rmaps", "seq", "-n", str(RANKS), "-x", "HIERTOPO_NETWORK", "-x", "COUNTERS",
            "--mca", "coll_han_priority", "100" if mpi == "han" else "0"]


def measure(args: argparse.Namespace, name: str, mpi: str) -> None:
    mpiexec, program = args.mpich if mpi == "mpich" else args.open_mpi
    layout = LAYOUTS[name]
    rate = args.mbit * 1e6 / 8
    cases = {f"{collective}:{argument(collective, kib << 10)}": kib
             for kib in args.sizes for collective in args.collectives}
    with tempfile.TemporaryDirectory() as folder:
        network = Path(folder, "topology.conf")
        network.write_text(describe(layout, None if args.hide_rates else rate))
        output = subprocess.run(
            [str(CLUSTER), layout.leaves, f"{args.mbit}mbit", f"{args.mbit}mbit"]
            + ["timeout", str(args.timeout), *launcher(mpi, mpiexec, layout, Path(folder))]
            + [str(Path(program).resolve()), "auto", str(args.repeats)]
            + [",".join(CONTENDERS[mpi]), *cases],
            env=os.environ | {"HIERTOPO_NETWORK": str(network), "COUNTERS": COUNTERS},
            check=True, stdout=subprocess.PIPE, text=True).stdout
    for path, collective, size, microseconds, busiest in map(str.split, output.splitlines()):
        kib = cases[f"{collective}:{size}"]
        least = limit(layout, collective, kib << 10)
        print(name, mpi, path, collective, kib, args.mbit, args.repeats,
              f"{float(microseconds) / 1e3:.2f}",
              f"{float(microseconds) / 1e6 / (least / rate):.3f}", f"{float(busiest) / least:.3f}",
              flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=(
        "A line has the layout, MPI, path, collective, KiB, Mbit/s, repeats and the median's "
        "milliseconds, and then that time and the busiest link's bytes, both over their limit."))
    for flag in ("--open-mpi", "--mpich"):
        parser.add_argument(flag, nargs=2, required=True, metavar=("MPIEXEC", "PROGRAM"),
                            help="its launcher, and time_collectives as built for it")
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--collectives", nargs="+", choices=COLLECTIVES, default=COLLECTIVES)
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 1024], metavar="KIB")
    # At 1 Gbit/s, two cores cannot keep the links of a pipeline busy.
    parser.add_argument("--mbit", type=int, default=100, help="the rate of every link")
    parser.add_argument("--hide-rates", action="store_true", help="describe only the switches")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--timeout", type=int, default=1800, help="seconds for a layout")
    args = parser.parse_args()
    for name in args.layouts:
        for mpi in CONTENDERS:
            measure(args, name, mpi)


if __name__ == "__main__":
    main()
