"""Where the command and a live job get their network from."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from harness import (  # noqa: E402
    COMMAND, HERE, TWO_BY_TWO, CommandTest, write_pairs, write_recording)

LAUNCH = str(HERE.parent / "support/launch")


def switches_of(job):
    return [host["switches"] for host in job["hosts"]]


class NetworkTest(CommandTest):
    def show_live(self, ranks, setup, *words):
        """`setup` is shell code that each rank runs first, with its number in $rank."""
        script = f'rank=${{PMI_RANK:-$OMPI_COMM_WORLD_RANK}}; {setup}; exec "$@"'
        done = self.execute(LAUNCH, ranks, "sh", "-c", script, "sh", COMMAND, "show", "--json",
                            "--verbose", *words)
        return json.loads(done.stdout), done.stderr


class Slurm(NetworkTest):
    def test_the_batch_hosts_address_is_not_trusted(self):
        job, log = self.show_live("1,1", "export SLURM_TOPOLOGY_ADDR=top.leaf0.n0")
        self.assertEqual(switches_of(job), [[], []])
        self.assertRegex(log, 'not trusted, since hosts .* both have "top.leaf0.n0"')

    def test_addresses_are_said_to_be_the_default_topologys(self):
        job, log = self.show_live("1,1", "export SLURM_TOPOLOGY_ADDR=top.leaf$rank.n$rank")
        self.assertEqual(switches_of(job), [["top", "leaf0"], ["top", "leaf1"]])
        self.assertIn("default topology", log)


class NodeNames(NetworkTest):
    """No host here is called node0 or node1."""

    def setUp(self):
        super().setUp()
        Path("net").write_text("SwitchName=a Nodes=node0\nSwitchName=b Nodes=node1\n")

    def test_each_hosts_own_variable(self):
        job, _ = self.show_live("1,1", "export SLURMD_NODENAME=node$((1 - rank))", "--network=net")
        self.assertEqual(switches_of(job), [["b"], ["a"]])

    def test_one_host_in_a_site_wide_file(self):
        job, _ = self.show_live("2", "export SLURMD_NODENAME=node1 HIERTOPO_NETWORK=net")
        self.assertEqual(switches_of(job), [["b"]])

    @unittest.skipIf("CLUSTER_AGENT" in os.environ, "emulated hosts have names of their own")
    def test_hosts_that_mpi_cuts_from_one_node(self):
        job, _ = self.show_live("1,1", "export SLURMD_NODENAME=node1", "--network=net")
        self.assertEqual(switches_of(job), [["b"], ["b"]])

    def test_slurms_name_goes_before_the_hosts(self):
        own = self.show_live("1", "true")[0]["hosts"][0]["name"]
        Path("net").write_text(f"SwitchName=a Nodes={own}\nSwitchName=b Nodes=node1\n")
        job, _ = self.show_live("1", "export SLURMD_NODENAME=node1", "--network=net")
        self.assertEqual(switches_of(job), [["b"]])

    def test_hydra_copies_the_batch_hosts(self):
        copied = "export MPI_LOCALNRANKS=1 SLURMD_NODENAME=node0 SLURM_JOB_NODELIST='node[0-1]'; "
        for setup in [
            "export MPIR_CVAR_CH3_INTERFACE_HOSTNAME=node$rank",
            "unset MPIR_CVAR_CH3_INTERFACE_HOSTNAME; "
            "export SLURM_NODEID=$rank SLURM_STEP_NODELIST='node[0-1]'",
        ]:
            job, _ = self.show_live("1,1", copied + setup, "--network=net")
            self.assertEqual(switches_of(job), [["a"], ["b"]])
            self.assertEqual([host["name"] for host in job["hosts"]], ["node0", "node1"])


class Paths(NetworkTest):
    def test_each_process_gives_its_own(self):
        setup = "export HIERTOPO_NETWORK_PATH=spine/leaf$((rank / 3)) SLURM_TOPOLOGY_ADDR=a.n$rank"
        job, log = self.show_live("2,1,1", setup, "--save", "job")
        leaves = ["spine/leaf0", "spine/leaf0", "spine/leaf1"]
        self.assertEqual(switches_of(job), [["spine", leaf] for leaf in leaves])
        self.assertIn("places 4 of 4 ranks", log)
        self.assertNotIn("unknown variable", log)

        again = self.json_of("show", "--placement", "job/placement", "--network", "job/network")
        self.assertEqual([leaf[-1] for _, leaf in switches_of(again)], ["0", "0", "1"])


class Slingshot(NetworkTest):
    EXPECTED = [["group0", "group0-switch31"], ["group168", "group168-switch10"]]

    def setUp(self):
        super().setUp()
        xml = (HERE.parent / "network/slingshot.xml").read_text()
        Path("0.xml").write_text(xml)
        Path("1.xml").write_text(xml.replace("00:07:ea", "05:42:b1"))

    def test_a_live_job(self):
        setup = "export HWLOC_XMLFILE=$rank.xml"
        self.assertEqual(switches_of(self.show_live("1,1", setup)[0]), self.EXPECTED)

    def test_described_hosts(self):
        Path("p").write_text("a - 0.xml\nb - 1.xml\n")
        self.assertEqual(switches_of(self.json_of("show", "--placement", "p")), self.EXPECTED)
        plan = self.json_of("map", write_pairs(2), "--placement", "p")
        self.assertEqual(plan["levels"][0]["name"], "switch")

    def test_one_description_for_several_hosts(self):
        job = self.json_of("show", "--hosts", "2", "--node", "0.xml")
        self.assertEqual(switches_of(job), [[], []])


class SiteWideFile(NetworkTest):
    def setUp(self):
        super().setUp()
        Path("site").write_text("SwitchName=x Nodes=a,b\nSwitchName=y Nodes=c,d\n")
        self.site = {**os.environ, "HIERTOPO_NETWORK": "site"}

    def test_a_job_on_one_host_that_it_lacks(self):
        job, log = self.show_live("2", "export HIERTOPO_NETWORK=site")
        self.assertEqual(switches_of(job), [[]])
        self.assertRegex(log, "going on without one, since site: host .* is missing")

    def test_counted_hosts(self):
        words = ["map", write_pairs(8), "--hosts", "4", "--node", "core:2 pu:1", "--json"]
        with_file = json.loads(self.hiertopo(*words, env=self.site).stdout)
        self.assertEqual(with_file["levels"], json.loads(self.hiertopo(*words).stdout)["levels"])

    def test_it_still_counts_where_it_can(self):
        job = json.loads(self.hiertopo("show", "--hosts", "c", "--json", env=self.site).stdout)
        self.assertEqual(switches_of(job), [["y"]])
        done = self.hiertopo("show", "--hosts", "a,z", env=self.site, status=1)
        self.assertIn("host z is missing", done.stderr)
        Path("site").write_text("SwitchName=x Node=a\n")
        done = self.hiertopo("show", "--hosts", "z", env=self.site, status=1)
        self.assertIn("site:1: unknown key", done.stderr)


class PastedFiles(CommandTest):
    SUBNET = ('#\n# Topology file\n#\n\nvendid=0x2c9\nswitchguid=0x1(1)\n'
              'Switch\t36 "S-1"\t# "MF0;s:SX6036" enhanced port 0 lid 1 lmc 0\n'
              '[1]\t"H-2"[1](2)\t# "a mlx5_0" lid 2 4xEDR\n')
    TITLE = "\x1b]0;me@n1: ~\a\x1b[01;32mme@n1\x1b[00m:\x1b[01;34m~\x1b[00m$ "

    def check_read(self, text):
        with self.subTest(text):
            Path("net").write_text(text, encoding="utf-8")
            job = self.json_of("show", "--hosts", "a", "--network", "net")
            self.assertEqual(switches_of(job), [["s"]])

    def test_prompts(self):
        for prompt in ["[root@n1 ~]# ", "me@n1:~$ ", "$ ", "# ", "bash-5.1# ", "n1:~ # ", "n1% ",
                       "(base) [me@n1 ib]$ ", "", self.TITLE]:
            self.check_read(f"{prompt}sudo ibnetdiscover\n[sudo] password for me:\n"
                            f"{self.SUBNET}{prompt}")
            self.check_read(f"{prompt}scontrol show topo\r\n"
                            f"SwitchName=s Level=0 Nodes=a\r\n{prompt}")
        self.check_read("me in ~ \u276f /usr/sbin/ibnetdiscover -g\n" + self.SUBNET)

    def test_colours(self):
        for text in [self.SUBNET, "SwitchName=s Nodes=a\n"]:
            self.check_read(re.sub(r"(Switch|a)", "\x1b[1;31m\x1b[K\\1\x1b(B\x1b[m", text))

    def test_a_stray_line_is_named(self):
        Path("net").write_text("Last login: Monday\n" + self.SUBNET)
        done = self.hiertopo("show", "--hosts", "a", "--network", "net", status=1)
        self.assertIn('net:1: ibnetdiscover prints no line like "Last login', done.stderr)

    def test_other_tools_files_are_named(self):
        nccl = '<system version="1">\n  <cpu numaid="0" affinity="ff"/>\n</system>\n'
        for text, name in [
            (nccl, "NCCL's topology XML"),
            ('\ufeff<?xml version="1.0"?>\r\n<!-- # 8 GPUs -->\r\n' + nccl, "NCCL's topology XML"),
            ("@ mpiP\n@ Command : ./app\n", "an mpiP report"),
            ("# 2 ranks\nrank 0=a slot=0-3\nrank 1=a slot=4-7\n", "an Open MPI rankfile"),
            (Path(write_pairs(2)).read_text(), "a recording"),
        ]:
            Path("file").write_text(text, encoding="utf-8")
            for flag, wanted in [("--node", "hwloc's XML"), ("--network", "a network file"),
                                 ("--placement", "a placement")]:
                hosts = [] if flag == "--placement" else ["--hosts", "a"]
                done = self.hiertopo("show", *hosts, flag, "file", status=1)
                self.assertRegex(done.stderr, f"file is {name}.*, not {wanted}")
        node = str(HERE.parent / "network/slingshot.xml")
        done = self.hiertopo("show", "--hosts", "a", "--network", node, status=1)
        self.assertIn("is XML, as for the option node", done.stderr)


class Probe(CommandTest):
    """Fake hosts have no links to find, so these check the protocol and the file."""

    def probe(self, ranks, *words, status=0, **variables):
        return self.execute(LAUNCH, ranks, COMMAND, "probe", "--time-limit", "1", *words,
                            status=status, env={**os.environ, **variables})

    def test_map_takes_its_rates_as_measured(self):
        Path("job").write_text("a 0\na 2\nb 0\nb 2\nc 0\n")
        done = self.probe("2,2,1", "-o", "net", HIERTOPO_PLACEMENT="job", HIERTOPO_NODE=TWO_BY_TWO,
                          HIERTOPO_NETWORK="net")
        self.assertIn("measured 3 hosts", done.stdout)
        self.assertIn("Ambiguous: it takes 4 hosts", done.stdout)
        self.assertRegex(Path("net").read_text(), r"LevelName=package .*Rate=[1-9]")
        plan = self.json_of("map", write_pairs(5), "--placement=job", "--network=net",
                            "--node", TWO_BY_TWO)
        self.assertEqual(plan["prediction"]["before"]["rate_source"], "measured")

    def test_a_file_written_by_1_1_opens_whole(self):
        """It has n0 and n2 under an uplink of 6330K, n1 and n3 under 6300K, and hosts of 6M."""
        flags = ["--hosts", "n[0-3]", "--node", "core:1 pu:1",
                 "--network", str(HERE.parent / "network/probed_by_1.1")]
        self.assertEqual(switches_of(self.json_of("show", *flags)),
                         [["top", "leaf1"], ["top", "leaf2"]] * 2)
        for sends, link, seconds in [
            ([(0, 2, 6_000_000)], "host n0", 1),
            ([(0, 1, 6_300_000), (2, 3, 6_300_000)], "switch1 leaf2", 2),
        ]:
            plan = self.json_of("map", write_recording("sends", 4, sends), *flags)
            before = plan["prediction"]["before"]
            self.assertEqual(before["rate_source"], "measured")
            self.assertIn(link, before["busiest_link"])
            self.assertAlmostEqual(before["seconds"], seconds, places=3)

    def test_one_host(self):
        done = self.probe("2", "-o", "-")
        self.assertIn("# The job has one host", done.stdout)
        self.assertNotIn("Rate=", done.stdout)

    def test_bad_flags_end_every_rank(self):
        done = self.probe("1,1", "-o", "absent/net", status=1)
        self.assertIn("cannot write absent/net", done.stderr)
        self.assertIn("needs -o FILE", self.hiertopo("probe", status=2).stderr)
        self.assertIn("'0'", self.hiertopo("probe", "-o", "net", "--time-limit=0", status=2).stderr)
        self.assertEqual(os.listdir(), [])

    def quick(self, ranks, **variables):
        return self.execute(LAUNCH, ranks, os.environ["QUICK_PROBE"], "2",
                            env={**os.environ, "HIERTOPO_NODE": TWO_BY_TWO, **variables}).stdout

    def test_a_quick_probe_keeps_the_switches_that_are_known(self):
        Path("job").write_text("a -\na -\nb -\nc -\n")
        Path("site").write_text("SwitchName=x Nodes=a,c\nSwitchName=y Nodes=b,d\n"
                                "SwitchName=z Switches=x,y\n")
        text = self.quick("2,1,1", HIERTOPO_PLACEMENT="job", HIERTOPO_NETWORK="site")
        self.assertIn("sure: switches", text)
        Path("net").write_text(text)
        job = self.json_of("show", "--placement=job", "--network=net", "--node", TWO_BY_TWO)
        self.assertEqual(switches_of(job), [["z", "x"], ["z", "y"], ["z", "x"]])

    def test_a_quick_probe_leaves_a_torus_and_one_host_alone(self):
        Path("job").write_text("a -\nb -\n")
        Path("ring").write_text("RingName=r Nodes=a,b,c\n")
        text = self.quick("1,1", HIERTOPO_PLACEMENT="job", HIERTOPO_NETWORK="ring")
        self.assertIn("sure:\n", text)
        self.assertIn("sure:\n", self.quick("2"))

    def probe_cluster(self, uplink, latency):
        if "openmpi" not in os.environ["MPIEXEC"]:
            self.skipTest("MPICH 4.0 hangs on the cluster")
        # Without the agent of any cluster around it, this one gets namespaces of its own.
        cluster = ["env", "-u", "CLUSTER_AGENT", f"CLUSTER_LATENCY={latency}",
                   str(HERE.parent / "support/cluster"), "n0,n3 n1,n2", "100mbit", uplink]
        if subprocess.run([*cluster, "true"], capture_output=True).returncode:
            self.skipTest("the emulated cluster needs root and iproute2")
        self.execute(*cluster, os.environ["MPIEXEC"], "--timeout", "60", "--oversubscribe",
                     "--bind-to", "none", "--host", "n0,n1,n2,n3", COMMAND, "probe", "-o", "net",
                     "--time-limit", "4")
        text = Path("net").read_text()
        self.assertEqual(re.findall(r"Nodes=(\S+)", text), ["n0,n3", "n1,n2"])
        return text

    def test_leaves_of_the_emulated_cluster(self):
        self.probe_cluster("10mbit", 0)

    def test_latencies_of_the_emulated_cluster(self):
        """No trip is faster than its cables. The machine's load can only add to that."""
        text = self.probe_cluster("30mbit", 500)
        host, leaf = (
            int(number) * {"ns": 1e-3, "us": 1, "ms": 1e3}[unit]
            for level in ("host", "switch1")
            for number, unit in re.findall(rf"LevelName={level} .*Latency=(\d+)(\w+)", text))
        self.assertTrue(500 <= host < 2500 and 995 <= host + leaf < 5000, text)


if __name__ == "__main__":
    unittest.main()
