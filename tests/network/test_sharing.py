"""Saved machines, recordings and pictures tell only of their job, and still replay it."""

from __future__ import annotations

import os
import random
import re
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from harness import COMMAND, HERE, CommandTest, write_pairs, write_recording  # noqa: E402

LAUNCH = str(HERE.parent / "support/launch")
NODE = ["--node", "core:2 pu:1"]
SAVED = ["--placement", "job/placement", "--network", "job/network"]
HINTS = [f"switch_level:{n}" for n in range(1, 6)] + ["torus_dimension:0", "subcomm_min_size:3"]

# Every value that must not be shared has 5ec in it.
PRIVATE_NODE = str(HERE.parent / "network/private.xml")


def saved_text():
    return "".join(path.read_text() for path in sorted(Path("job").iterdir()))


def random_tree(chance, hosts):
    """Unbalanced, with switches that share children, and maybe no common root."""
    def rate():
        return chance.choice(["", f" Rate={chance.randint(1, 99)}.3G"])

    tops = [f"s{i}" for i in range(len(hosts) // 2)]
    lines = [f"SwitchName={s} Nodes={hosts[2 * i]},{hosts[2 * i + 1]}{rate()}"
             for i, s in enumerate(tops)]
    for number in range(chance.randint(1, 6)):
        children = chance.sample(tops, min(len(tops), chance.randint(1, 3)))
        tops = [s for s in tops if s not in children or chance.random() < 0.15] + [f"u{number}"]
        lines.append(f"SwitchName=u{number} Switches={','.join(children)}{rate()}")
    lines += chance.sample(["LevelName=switch1 Rate=7G", "LevelName=switch Rate=9G",
                            "LevelName=host Rate=20G", f"NodeName={hosts[0]} Rate=1G"], 2)
    return "\n".join(lines) + "\n"


def subnet(switches, cables):
    """`switches` gives each its description and hosts."""
    lines = []
    for own, (description, hosts) in enumerate(switches):
        lines += ["", f"switchguid=0x248a0703005ec{own:03x}",
                  f'Switch\t36 "S-248a0703005ec{own:03x}"\t# "{description}" enhanced port 0 lid 1']
        lines += [f'[1]\t"H-248a0703015ec000"[1](1)\t# "{host} mlx5_0" lid 2 4xFDR'
                  for host in hosts]
        lines += [f'[2]\t"S-248a0703005ec{a + b - own:03x}"[1]\t# "x" lid 3 1xFDR'
                  for a, b in cables if own in (a, b)]
    return "\n".join(lines) + "\n"


class Replay(CommandTest):
    def views(self, ranks, flags):
        chance = random.Random(1)
        sends = [(*chance.sample(range(ranks), 2), chance.randint(1, 10**9)) for _ in range(20)]
        plan = self.json_of("map", write_recording("sends", ranks, sends), *flags)
        return ([plan[key] for key in ("levels", "prediction", "mapping")],
                [self.json_of("split", hint, *flags) for hint in HINTS])

    def check(self, network, hosts):
        Path("site").write_text(network)
        Path("p").write_text("".join(f"{host} {cpu}\n" for host in hosts for cpu in (0, 1)))
        flags = ["--placement", "p", "--network", "site", *NODE]
        with self.subTest(network=network, hosts=hosts):
            self.hiertopo("show", *flags, "--save", "job")
            self.assertEqual(self.views(2 * len(hosts), SAVED), self.views(2 * len(hosts), flags))
            named = set(re.findall(r"\bn\d+", Path("job/network").read_text()))
            self.assertLessEqual(named, set(hosts))

    def test_trees(self):
        chance = random.Random(7)
        hosts = [f"n{i}" for i in range(12)]
        for _ in range(25):
            self.check(random_tree(chance, hosts), chance.sample(hosts, chance.randint(2, 5)))

    def test_blocks_rings_and_tori(self):
        blocks = "".join(f"BlockName=b{i} Nodes=n[{2 * i}-{2 * i + 1}]\n" for i in range(8))
        for network in [
            blocks + "BlockSizes=2,4,16\n",
            "RingName=a Nodes=n[0-7]\nRingName=b Nodes=n[8-15]\n",
            "TorusName=t Dims=4x4 Nodes=n[0-15]\nLevelName=torus Rate=3G\n",
            "TorusName=a Dims=4x2 Nodes=n[0-7]\nTorusName=b Dims=2x2x2 Nodes=n[8-15]\n",
        ]:
            for hosts in (["n0", "n7", "n3"], ["n15", "n1", "n8", "n2"]):
                self.check(network, hosts)

    def test_coordinates_keep_a_hosts_ranks_apart(self):
        self.check("# site\n0: 7 1 40\n1: 7 2 41\n2: 9 1 42\n3: 7 2 43\n4: 5 5 44\n", ["n0", "n1"])
        self.assertEqual(Path("job/network").read_text().splitlines()[1:],
                         ["0: 7 1 0", "1: 7 2 0", "2: 9 1 0", "3: 7 2 0"])

    def test_a_subnet_with_a_server_on_a_spine(self):
        leaves = [(f"MF0;leaf{i}:SX6036", [f"n{4 * i + j}" for j in range(4)]) for i in range(3)]
        network = subnet([*leaves, ("MF0;spine:SX6036", ["n12"])], [(0, 3), (1, 3), (2, 3)])
        self.check(network, ["n0", "n4", "n1"])
        self.check(network, ["n12", "n4", "n1"])


class Privacy(CommandTest):
    def setUp(self):
        super().setUp()
        Path("p").write_text("n0 -\nn19999 -\n")
        Path("site").write_text(
            "".join(f"SwitchName=s{i} Nodes=n{i} # ask 5ec\n" for i in range(20000))
            + "SwitchName=top Switches=s[0-19999]\n")
        self.flags = ["--placement", "p", "--network", "site", "--node", PRIVATE_NODE]

    def test_a_saved_machine(self):
        self.hiertopo("show", *self.flags, "--save", "job")
        self.assertEqual(Path("job/network").read_text().splitlines(), [
            "SwitchName=s0 Nodes=n0", "SwitchName=s19999 Nodes=n19999",
            "SwitchName=top Switches=s0,s19999"])
        self.assertNotRegex(saved_text(), "5ec|UID|Serial|DMI|Address")

    def test_a_recording(self):
        named = 'SLURMD_NODENAME=n$((19999 * $PMI_RANK$OMPI_COMM_WORLD_RANK)) exec "$@"'
        self.execute(LAUNCH, "1,1", "sh", "-c", named, "sh", COMMAND, "run", "--record", "sends",
                     "--network", "site", "--", COMMAND, "split", "host",
                     env={**os.environ, "HWLOC_XMLFILE": PRIVATE_NODE})
        text = Path("sends").read_text()
        self.assertEqual(re.findall(r"SwitchName=(\w+)", text), ["s0", "s19999", "top"])
        self.assertNotRegex(text, "5ec|UID|Serial|DMI|Address")
        self.assertNotIn(str(Path.cwd()), text)

    def test_a_live_node(self):
        self.execute(LAUNCH, "1", COMMAND, "show", "--save", "job")
        self.assertNotRegex(saved_text(), "HostName|ProcessName|Cgroup|OSRelease|DMI|Address")

    def test_devices_are_shared_out_as_before(self):
        """The first two NICs are one card by their GUID alone, and the fourth is down."""
        flags = ["--hosts", "1", "--ranks", "2", "--node", PRIVATE_NODE]
        job = self.json_of("show", *flags, "--save", "job")
        self.assertEqual([rank["nic"]["number"] for rank in job["ranks"]], [0, 2])
        self.assertEqual(job["hosts"][0]["nics_down"], [3])
        self.assertEqual(self.json_of("show", "--placement", "job/placement"), job)

    def test_switches_named_after_their_hardware(self):
        Path("p").write_text("n0 -\nn1 -\n")
        flags = ["--placement", "p", "--network", "site", *NODE]
        pair = "SwitchName={} Nodes=n0 Rate=1M\nSwitchName=b Nodes=n1\n".format
        for network in [
            subnet([("", ["n0"]), ("MF0;switch-a1b5ec:QM8700", ["n1"])], [(0, 1)]),
            pair("0x248a0703005ec000"), pair("24:8a:07:03:05:5e:c0"), pair("MT2113X12345ec"),
            pair("1b4e28ba-2fa1-11d2-883f-0016d35ec427"),
        ]:
            with self.subTest(network):
                Path("site").write_text(network)
                self.hiertopo("show", *flags, "--save", "job")
                self.hiertopo("map", write_pairs(2), *flags, "--svg", "picture")
                self.assertIn("anonymous1-1", Path("job/network").read_text())
                self.assertIn("anonymous1-1", Path("picture").read_text())
                self.assertNotRegex(saved_text() + Path("picture").read_text(), "5e.?c")

    def test_a_picture_names_no_folder(self):
        self.hiertopo("map", str(Path(write_pairs(2)).resolve()), *self.flags, "--svg", "picture")
        self.assertNotIn(Path.cwd().name, Path("picture").read_text())


if __name__ == "__main__":
    unittest.main()
