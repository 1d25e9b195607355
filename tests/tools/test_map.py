"""hiertopo map, as a user runs it."""

from __future__ import annotations

import os
import pty
import re
import resource
import shlex
import signal
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import COMMAND, HERE, TWO_BY_TWO, CommandTest, write_pairs, write_recording

TWO_HOSTS = ["--hosts", "a,b", "--node", TWO_BY_TWO]
SVG = "{http://www.w3.org/2000/svg}"


class Mapping(CommandTest):
    def test_slots_file(self) -> None:
        Path("g").write_text("4 2 1\n3 5\n4 7\n1 5\n2 7\n")
        Path("s").write_text("4 2\n100 1\n0 0\n0 1\n1 0\n1 1\n")
        done = self.hiertopo("map", "g", "--slots", "s")
        slot = [int(line) for line in done.stdout.splitlines()]
        self.assertEqual(sorted(slot), [0, 1, 2, 3])
        self.assertEqual(slot[0] // 2, slot[2] // 2)
        self.assertRegex(done.stderr, r"level 0 +100 +12 +0 +-100.0%\n +level 1 +1 +0 +12 ")
        self.assertIn("1200 before, 12 after", done.stderr)
        self.assertEqual(self.hiertopo("map", "--slots=s", "-oout", "--", "g").stdout, "")
        self.assertEqual(Path("out").read_text(), done.stdout)

    def test_described_machine(self) -> None:
        Path("net").write_text("SwitchName=x Nodes=a,b\nSwitchName=y Nodes=c,d\nSwitchName=z Switches=x,y\n")
        flags = ["--hosts", "a,b,c,d", "--network", "net", "--node", TWO_BY_TWO, "--costs", "switch=50"]
        plan = self.json_of("map", write_pairs(8), *flags)
        self.assertEqual(
            [tuple(level.values()) for level in plan["levels"]],
            [("switch", 150, 4000, 0), ("host", 100, 0, 0), ("package", 10, 0, 4000)],
        )
        self.assertEqual(plan["cost"], {"before": 600000, "after": 40000})
        self.assertEqual(plan["between_hosts"], {"before": 4000, "after": 0})

    def test_counted_hosts_on_a_network(self) -> None:
        Path("coordinates").write_text("# rank: group switch port\n0: 0 0 0\n1: 0 0 1\n2: 0 1 0\n3: 0 1 1\n")
        Path("net").write_text("SwitchName=x Nodes=a,b,c,d\n")
        flags = [write_pairs(4), "--hosts", "4", "--network"]
        outermost = self.json_of("map", *flags, "coordinates")["levels"][0]
        self.assertEqual([outermost[key] for key in ("name", "before", "after")], ["switch", 2000, 0])
        self.assertIn("--hosts can name them", self.hiertopo("map", *flags, "net", status=1).stderr)

    def test_an_order_that_is_best_is_kept(self) -> None:
        plan = self.json_of("map", write_pairs(4), "--hosts", "2", "--distribution", "round-robin")
        self.assertEqual(plan["mapping"], [0, 1, 2, 3])
        self.assertIsNotNone(plan["kept"])

    def test_a_flag_goes_before_its_variable(self) -> None:
        env = {**os.environ, "HIERTOPO_MAPPER": "nonesuch"}
        self.hiertopo("map", write_pairs(8), *TWO_HOSTS, env=env, status=2)
        self.hiertopo("map", "pairs.mtx", *TWO_HOSTS, "--mapper", "greedy", env=env)

    def test_a_node_is_enough_inside_a_batch_script(self) -> None:
        done = self.hiertopo("map", write_pairs(8), "--node", TWO_BY_TWO, env={**os.environ, "SLURM_PROCID": "0"})
        self.assertIn("8 ranks on 2 hosts", done.stderr)

    def test_an_allocation_gives_its_hosts(self) -> None:
        def hosts(tasks: str, *flags: str) -> str:
            env = {**os.environ, "SLURM_JOB_NODELIST": "n[1-3]", "SLURM_TASKS_PER_NODE": tasks}
            done = self.hiertopo("map", write_pairs(8), "--format", "slurm", *flags, env=env)
            return "".join(sorted(done.stdout.split())).replace("n", "")

        self.assertEqual(hosts("2(x2),4"), "11223333")
        self.assertEqual(hosts("2(x2),4", "--hosts", "@slurm", "--node", TWO_BY_TWO), "11223333")
        self.assertEqual(hosts("2(x2),4", "--ranks-per-host", "4"), "11112222")
        self.assertEqual(hosts("1(x3)"), "11122233")
        self.assertEqual(hosts("2(x2),4", "--hosts", "a,b"), "aaaabbbb")

    def test_a_solvers_matrix_maps_by_its_pattern(self) -> None:
        Path("m").write_text("%%MatrixMarket matrix coordinate real general\n4 4 1\n3 1 -1.5\n")
        self.assertIn("--pattern", self.hiertopo("map", "m", *TWO_HOSTS, status=1).stderr)
        plan = self.json_of("map", "m", *TWO_HOSTS, "--pattern")
        self.assertEqual(plan["between_hosts"], {"before": 1, "after": 0})

    def test_refusals(self) -> None:
        write_pairs(8)
        Path("s").write_text("2 1\n1\n0\n1\n")
        Path("p").write_text("a 0\n")
        Path("to-x").symlink_to("x")
        for line, status, message in [
            ("", 2, "Usage"),
            ("mpa", 2, "the nearest is 'map'"),
            ("map", 2, "needs TRAFFIC"),
            ("map pairs.mtx", 2, "needs a machine"),
            ("map pairs.mtx s --hosts 2", 2, "not both"),
            ("map pairs.mtx --slots", 2, "needs a value"),
            ("map pairs.mtx --slots --json", 2, "--slots needs a value"),
            ("map pairs.mtx -o", 2, "-o needs a value"),
            ("map pairs.mtx --json=on", 2, "takes no value"),
            ("map pairs.mtx --hosts 2 --ranks-per 8", 2, "unknown flag '--ranks-per'"),
            ("map pairs.mtx --ranks-per-hots 2", 2, "the nearest is --ranks-per-host"),
            ("map pairs.mtx --hosts 2 --effort hard", 2, "'hard'"),
            ("map pairs.mtx --hosts 2 --format pbs", 2, "'pbs'"),
            ("map pairs.mtx --hosts 0", 2, "'0'"),
            ("map pairs.mtx --hosts a,a", 1, "room for 2"),
            ("map pairs.mtx --hosts a:x", 2, "'a:x'"),
            ("map pairs.mtx --hosts p", 1, "p:1: '0' has no number of ranks"),
            ("map pairs.mtx --hosts etc/hosts", 1, "cannot read etc/hosts"),
            ("map pairs.mtx --hosts p -o p", 2, "is an input"),
            ("map pairs.mtx --hosts @slurm", 2, "no Slurm allocation"),
            ("map pairs.mtx --hosts n[3-1]", 2, "n[3-1]"),
            ("map pairs.mtx --hosts 2 --format slurm", 2, "names"),
            ("map pairs.mtx --hosts 2 --slots s", 2, "whole machine"),
            ("map pairs.mtx --hosts 2 --placement p", 2, "already says"),
            ("map pairs.mtx --slots s --format rankfile", 2, "needs hosts"),
            ("map pairs.mtx --hosts 2 -o ./pairs.mtx", 2, "is an input"),
            ("map pairs.mtx --hosts 2 -o x --svg x", 2, "of its own"),
            ("map pairs.mtx --hosts 2 -o x --svg ./x", 2, "of its own"),
            ("map pairs.mtx --hosts 2 -o x --svg to-x", 2, "of its own"),
            ("map absent --hosts 2", 1, "cannot read absent"),
            ("map pairs.mtx --slots s", 1, "8 vertices, but s has 2 slots"),
            ("map pairs.mtx --placement p", 1, "the traffic is of 8"),
            ("map pairs.mtx --hosts 2 --ranks-per-host 3", 1, "8 ranks do not fit"),
            ("map pairs.mtx --hosts 2 --cores-per-rank 2 --node 'core:4 pu:1'", 1, "4 cores"),
            ("map pairs.mtx --hosts a=b --format hydra", 1, "'a=b'"),
            ("map pairs.mtx --hosts 2 -o absent/x", 1, "cannot write absent/x"),
        ]:
            with self.subTest(line):
                done = self.hiertopo(*shlex.split(line), status=status)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_progress_shows_on_a_terminal(self) -> None:
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        words = [COMMAND, "map", "-", "--hosts", "2", "-o", "out"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=theirs) as process:
            self.assertIn(b"reading the traffic", os.read(ours, 1024))
            process.communicate(b"0,1\n1,0\n")
        self.assertEqual(process.returncode, 0)


class LaunchFiles(CommandTest):
    def plan(self, kind: str, *flags: str) -> tuple[list[int], list[str]]:
        plan = self.json_of("map", write_pairs(8), "--format", kind, "-o", "out", *flags)
        return plan["mapping"], Path("out").read_text().splitlines()

    def test_rankfile_counts_logical_cores(self) -> None:
        node = "pack:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)"
        Path("p").write_text("a 1,5\na 2\na 3,7\na 0,4\nb 1\nb 2,3\nb 0,2\nb -\n")
        places = ["a slot=2", "a slot=1", "a slot=3", "a slot=0"]
        places += ["b slot=2", "b slot=1,3", "b slot=0-1", "b slot=0-3"]
        mapping, lines = self.plan("rankfile", "--placement", "p", "--node", node)
        self.assertEqual(lines, [f"rank {rank}={places[slot]}" for rank, slot in enumerate(mapping)])

    def test_rankfile_counts_allowed_cores_only(self) -> None:
        node = str(HERE / "first_core_disallowed.xml")
        Path("p").write_text("a 3,7\na 1,5\n")
        Path("disallowed").write_text("a 0,4\na 1,5\n")
        words = ["map", write_pairs(2), "--format", "rankfile"]
        cases: list[tuple[list[str], dict[str, str]]] = [
            (["--node", node], dict(os.environ)), ([], dict(os.environ, HWLOC_XMLFILE=node))]
        for flags, env in cases:
            done = self.hiertopo(*words, *flags, "--placement", "p", env=env)
            self.assertEqual(done.stdout, "rank 0=a slot=2\nrank 1=a slot=0\n")
            done = self.hiertopo(*words, *flags, "--hosts", "a", env=env)
            self.assertEqual(done.stdout, "rank 0=a slot=0\nrank 1=a slot=1\n")
            done = self.hiertopo("map", "pairs.mtx", "--format", "hydra", *flags, "--hosts", "a", env=env)
            self.assertEqual(done.stdout, "a:2 binding=user:1+5,2+6\n")
            self.hiertopo(*words, *flags, "--placement", "disallowed", env=env, status=1)

    def test_rankfile_for_counted_hosts_is_relative(self) -> None:
        mapping, lines = self.plan("rankfile", "--hosts", "2", "--node", TWO_BY_TWO)
        self.assertEqual(lines, [f"rank {r}=+n{s // 4} slot={s % 4}" for r, s in enumerate(mapping)])

    def test_open_mpi_5_is_told_to_let_ranks_share_cores(self) -> None:
        for hosts in ("2", "a,b"):
            summary = self.hiertopo("map", write_pairs(8), "--hosts", hosts, "--format", "rankfile").stderr
            self.assertIn("--map-by rankfile:file=FILE --bind-to :overload-allowed", summary)

    def test_hydra_wraps_round_where_it_can(self) -> None:
        mapping, lines = self.plan("hydra", *TWO_HOSTS, "--distribution", "round-robin", "--costs", "package=1")
        self.assertEqual(mapping, list(range(8)))
        self.assertEqual(lines, ["a:1 binding=user:0,1,2,3", "b:1 binding=user:0,1,2,3"])

    def test_slurm_is_judged_by_what_it_can_do(self) -> None:
        plan = self.json_of("map", write_pairs(8), *TWO_HOSTS, "--format", "slurm", "-o", "out")
        hosts = Path("out").read_text().split()
        self.assertEqual(hosts[:4], hosts[4:])
        self.assertEqual(sorted(hosts), list("aaaabbbb"))
        # In ascending order the partners are two cores apart, and so on different packages.
        self.assertEqual(plan["cost"]["after"], 4 * 1000 * 10)

    def test_srun_is_promised_no_gain_inside_a_host(self) -> None:
        flags = ["map", write_pairs(4), "--hosts", "a", "--node", TWO_BY_TWO, "-o", "out"]
        self.assertEqual(self.json_of(*flags)["cost"], {"before": 20000, "after": 2000})
        for kind in ("slurm", "cray"):
            plan = self.json_of(*flags, "--format", kind)
            self.assertEqual(plan["cost"], {"before": 20000, "after": 20000})
            self.assertIn("not cores", plan["caveat"])

    def test_hydra_cannot_repeat_a_host_under_slurm(self) -> None:
        graph = write_recording("g", 8, [(a, b, 9) for a, b in ((0, 1), (1, 2), (2, 5), (3, 4), (4, 6), (6, 7))])
        plan = self.json_of("map", graph, *TWO_HOSTS, "--format", "hydra", "-o", "out")
        self.assertGreater(len(Path("out").read_text().splitlines()), 2)
        self.assertIn("Under Slurm it cannot start", plan["caveat"])

    def test_cray_lists_the_ranks_host_by_host(self) -> None:
        cliques = [(0, 1, 1), (1, 2, 1), (2, 5, 1), (3, 4, 1), (4, 6, 1), (6, 7, 1)]
        flags = [*TWO_HOSTS, "--distribution", "round-robin", "--format", "cray", "-o", "out"]
        mapping = self.json_of("map", write_recording("g", 8, cliques), *flags)["mapping"]
        order = [int(word) for word in re.split("[,\n]", Path("out").read_text().strip())]
        self.assertEqual([mapping[rank] for rank in order], [0, 2, 4, 6, 1, 3, 5, 7])
        self.assertIn(sorted(order[:4]), ([0, 1, 2, 5], [3, 4, 6, 7]))

    def test_launch_line_quotes_its_file(self) -> None:
        name = "it's $(my) file"
        summary = self.hiertopo("map", write_pairs(8), *TWO_HOSTS, "--format", "hydra", "-o", name).stderr
        line = summary.split("Launch with: ")[1].splitlines()[0]
        self.assertEqual(shlex.split(line), ["mpiexec", "-f", name, "-n", "8", "PROGRAM"])


class Writing(CommandTest):
    def test_a_failed_write_changes_no_file(self) -> None:
        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        old = ["0\n", (HERE.parents[1] / "docs/traffic.svg").read_text()]
        for name, text in zip(("out", "svg"), old):
            Path(name).write_text(text)
        flags = [*TWO_HOSTS, "-o", "out", "--svg", "svg"]
        done = self.hiertopo("map", write_pairs(8), *flags, status=1, preexec_fn=limit_files)
        self.assertIn("cannot write svg: File too large", done.stderr)
        self.assertEqual([Path("out").read_text(), Path("svg").read_text()], old)
        self.assertEqual(sorted(os.listdir()), ["out", "pairs.mtx", "svg"])

    def test_a_full_standard_output_is_an_error(self) -> None:
        with open("/dev/full", "w") as full:
            self.hiertopo("map", write_pairs(8), *TWO_HOSTS, stdout=full, status=1)
            self.hiertopo("map", "pairs.mtx", *TWO_HOSTS, "--json", "-o", "out", stdout=full, status=1)
        self.assertEqual(os.listdir(), ["pairs.mtx"])

    def test_a_closed_pipe_leaves_nothing_behind(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for flags in (["--svg", "svg"], ["--svg", "-", "-o", "out"]):
            done = self.hiertopo("map", write_pairs(8), *TWO_HOSTS, *flags, stdout=writer, status=-signal.SIGPIPE)
            self.assertEqual([done.stderr, os.listdir()], ["", ["pairs.mtx"]])

    def test_links_and_modes_survive(self) -> None:
        Path("real").touch(0o600)
        Path("link").symlink_to("real")
        self.hiertopo("map", write_pairs(8), *TWO_HOSTS, "-o", "link")
        self.assertTrue(Path("link").is_symlink())
        self.assertEqual(len(Path("real").read_text().split()), 8)
        self.assertEqual(Path("real").stat().st_mode & 0o777, 0o600)


class Picture(CommandTest):
    def cells(self, panel: ElementTree.Element) -> list[tuple[int, int]]:
        paths = "".join(path.get("d", "") for path in panel.findall(f"{SVG}g/{SVG}path"))
        return sorted((int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", paths))

    def test_cells_lie_where_the_ranks_are(self) -> None:
        mapping = self.json_of("map", write_pairs(8), *TWO_HOSTS, "--svg", "svg")["mapping"]
        before, after = ElementTree.parse("svg").findall(f"{SVG}g")
        self.assertEqual(self.cells(before), [(r, (r + 4) % 8) for r in range(8)])
        self.assertEqual(self.cells(after), sorted((mapping[r], mapping[(r + 4) % 8]) for r in range(8)))
        self.assertIn("4000 B between hosts, 100%", "".join(before.itertext()))
        self.assertIn("0 B between hosts, 0%", "".join(after.itertext()))

    def test_names_stay_text(self) -> None:
        Path("p").write_bytes(b'<b>&"x -\n\xff\x01 -\n')
        plan = self.json_of("map", write_pairs(2, '<"&>.mtx'), "--placement", "p", "--svg", "svg")
        self.assertEqual(plan["graph"], '<"&>.mtx')
        text = "".join(ElementTree.parse("svg").getroot().itertext())
        self.assertIn('<"&>.mtx', text)
        self.assertIn('<b>&"x', text)

    def test_a_large_job_gets_a_small_file_with_a_detail(self) -> None:
        flags = ["--hosts", "100", "--node", "core:1 pu:1", "--effort", "fast", "--svg", "svg", "-o", "out"]
        self.hiertopo("map", write_pairs(10000), *flags)
        self.assertEqual(len(ElementTree.parse("svg").findall(f"{SVG}g")), 4)
        self.assertLess(Path("svg").stat().st_size, 200_000)


class Help(CommandTest):
    def test_version(self) -> None:
        self.assertRegex(self.hiertopo("--version").stdout, r"^hiertopo \d+\.\d+\.\d+\n$")

    def test_the_man_page_has_every_flag(self) -> None:
        page = Path(COMMAND).with_suffix(".1").read_text().replace("\\-", "-")
        commands = re.findall(r"^  (\w+) +[A-Z]", self.hiertopo("--help").stdout, re.M)
        self.assertIn("show", commands)
        for command in commands:
            text = self.hiertopo(command, "--help").stdout
            self.assertIn(f"hiertopo {command}", text.split("Examples:")[1])
            for flag in re.findall(r"^  ((?:-\w, )?--[\w-]+)", text, re.M):
                self.assertTrue(f".TP\n\\fB{flag}" in page or flag == "-h, --help", flag)
        self.assertNotRegex(page, r"`|\]\(|(?m:^\|)|<!--")


if __name__ == "__main__":
    unittest.main()
