#!/usr/bin/env python3
"""The wall time of `hiertopo map` for 131,072 ranks, on 16,384 hosts scattered over a fat tree.

Usage: plan_large.py HIERTOPO
"""

from __future__ import annotations

import random
import subprocess
import sys
import time

HOSTS, GPUS, LEAF, POD, BUSY = 16384, 8, 32, 16, 0.2
PATTERNS = ["tp=8,dp=0,pp=16", "tp=8,ep=8,dp=0,pp=16", "ep=256,dp=0,pp=16", "tp=2,cp=4,dp=0,pp=16",
            "dp=0,pp=16"]


def describe_network() -> str:
    generator = random.Random(1)
    names = [f"n{host}" for host in range(HOSTS)]
    generator.shuffle(names)
    lines: list[str] = []
    while names:
        free = sum(generator.random() >= BUSY for _ in range(LEAF))
        lines.append(f"SwitchName=leaf{len(lines)} Nodes={','.join(names[:free])}")
        del names[:free]
    leaves = len(lines)
    lines += [f"SwitchName=pod{first} Switches=leaf[{first}-{min(first + POD, leaves) - 1}]"
              for first in range(0, leaves, POD)]
    return "\n".join(lines)


def time_plan(command: str, network: str, pattern: str, form: str) -> float:
    start = time.monotonic()
    subprocess.run([command, "map", f"parallel:{pattern}", f"--hosts=n[0-{HOSTS - 1}]",
                    f"--ranks-per-host={GPUS}", "--network=/dev/stdin", f"--format={form}"],
                   input=network, text=True, capture_output=True, check=True)
    return time.monotonic() - start


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    network = describe_network()
    print(f"{'seconds for --format':24}{'hosts':>7}{'slurm':>7}")
    for pattern in PATTERNS:
        hosts, slurm = (time_plan(sys.argv[1], network, pattern, form)
                        for form in ("hosts", "slurm"))
        print(f"{pattern:24}{hosts:7.1f}{slurm:7.1f}", flush=True)


if __name__ == "__main__":
    main()
