"""The patterns of proxy applications at a thousand ranks, and the orders that they give."""

import os
import unittest
from collections import Counter
from pathlib import Path

from harness import CommandTest

PROXIES = Path(os.environ["TRAFFIC"], "proxies")
NODES = {32: "pack:2 core:16 pu:1", 128: "pack:2 l3:8 core:8 pu:1"}

# From what these programs are known to do. The others are numbered in blocks or by bisection, or
# send along butterflies.
SHAPES = {"lulesh-1000": "grid:10x10x10", "cloverleaf-1152": "grid:36x32", "bt-1024": "torus:32x32",
          "amg-1000": None, "miniamr-1000": None, "cg-1024": None}


class ProxyTest(CommandTest):
    def busiest_host(self, path, traffic, ranks_per_host):
        slots = self.json_of("map", traffic, "--objective", "time", "--node", NODES[ranks_per_host],
                             "--ranks-per-host", str(ranks_per_host))["mapping"]
        entries = [line.split() for line in path.read_text().splitlines() if line[0] != "%"][1:]
        loads = Counter()
        for row, column, amount in entries:
            hosts = {slots[int(rank) - 1] // ranks_per_host for rank in (row, column)}
            if len(hosts) == 2:
                loads.update(dict.fromkeys(hosts, float(amount)))
        return max(loads.values())

    def test_a_named_pattern_is_within_a_tenth_on_the_busiest_link(self):
        for name, shape in SHAPES.items():
            path = PROXIES / f"{name}.mtx"
            pattern = self.json_of("report", str(path))["pattern"]
            self.assertEqual(pattern and pattern.split(",")[0], shape)
            for ranks_per_host in NODES if pattern else []:
                with self.subTest(name, ranks_per_host=ranks_per_host):
                    ratio = (self.busiest_host(path, pattern, ranks_per_host) /
                             self.busiest_host(path, str(path), ranks_per_host))
                    print(f"{name}, {ranks_per_host} ranks a host: {pattern} {ratio:.3f}")
                    self.assertLessEqual(ratio, 1.1)


if __name__ == "__main__":
    unittest.main()
