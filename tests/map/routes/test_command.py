"""What `hiertopo map` says in seconds, on jobs small enough to work out by hand."""

import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
from harness import CommandTest, write_pairs, write_recording  # noqa: E402

SVG = "{http://www.w3.org/2000/svg}"
TWO_HOSTS = ["--hosts=a,b", "--node=core:2 pu:1"]
FOUR_HOSTS = ["--hosts=a,b,c,d", "--node=core:1 pu:1"]
LEAVES = "SwitchName=x Nodes=a,b\nSwitchName=y Nodes=c,d\nSwitchName=z Switches=x,y\n"


def write_run(*lines):
    Path("run").write_text("%%MatrixMarket matrix coordinate integer general\n"
                           "% hiertopo recording, version 2\nranks 4\n" + "\n".join(lines)
                           + "\nend\n")
    return "run"


class Prediction(CommandTest):
    def predict(self, *words):
        prediction = self.json_of("map", *words)["prediction"]
        return [tuple(prediction[order][key]
                      for key in ("seconds", "hops", "busiest_link", "rate_source"))
                for order in ("before", "after")]

    def test_the_busiest_link_is_named(self):
        Path("net").write_text(LEAVES)
        words = [write_pairs(4), *FOUR_HOSTS, "--network=net", "--rates=host=1K,switch1=500"]
        before, after = self.predict(*words)
        self.assertEqual(before, (4, 8000, "switch1 x", "given"))
        self.assertEqual(after, (1, 4000, "host a", "given"))
        self.assertIn("time: 4 s before, 1 s after, 75.0% less\nBusiest link: switch1 x (given "
                      "rate) before, host a (given rate) after\n",
                      self.hiertopo("map", *words).stderr)

    def test_the_source_of_the_rate(self):
        for lines, flags, seconds, source in [
            ("", [], 1000 / 12.5e9, "default"),
            ("LevelName=host Rate=2K", [], 0.5, "given"),
            ("LevelName=host Rate=2K\nRateSource=measured", [], 0.5, "measured"),
            ("LevelName=host Rate=2K\nRateSource=measured", ["--rates=host=4K"], 0.25, "given"),
        ]:
            Path("net").write_text(LEAVES + lines)
            words = [write_pairs(4), *FOUR_HOSTS, "--network=net", *flags]
            self.assertEqual(self.predict(*words)[0][::3], (seconds, source))
            self.assertEqual("guesses" in self.hiertopo("map", *words).stderr, source == "default")

    def test_directions_messages_and_fractions_count(self):
        Path("halves").write_text("0,0,2.5,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n")
        for traffic, seconds in [
            (write_recording("one-way", 4, [(0, 2, 30), (1, 3, 10)]), 40),
            (write_recording("both-ways", 4, [(0, 2, 30), (3, 1, 10)]), 30),
            (write_run("send 0 2 30 5"), 670.00001),  # 128 bytes and 2 us for each message
            ("halves", 2.5),
        ]:
            self.assertEqual(self.predict(traffic, *TWO_HOSTS, "--rates=host=1")[0][0], seconds)

    def test_a_gain_in_time_that_is_too_small_moves_no_rank(self):
        for near, moves in [(990, False), (900, True)]:
            traffic = write_recording("close", 4, [(1, 2, 1000), (1, 0, near)])
            plan = self.json_of("map", traffic, *TWO_HOSTS, "--objective=time")
            self.assertEqual(plan["mapping"] != [0, 1, 2, 3], moves)

    def test_bare_slots_have_none(self):
        Path("slots").write_text("4 1\n100\n0\n0\n1\n1\n")
        plan = self.json_of("map", write_run("send 0 2 9 1", "time 0 1 2"), "--slots=slots")
        self.assertEqual([plan["prediction"], plan["run"]], [None, None])
        done = self.hiertopo("map", "run", "--slots=slots", "--objective=time", status=2)
        self.assertIn("'time' needs links", done.stderr)

    def test_a_wrong_rate_is_named(self):
        for rates, name in [("host=fast", "'fast'"), ("hots=1G", "'hots'"), ("host=0", "'0'"),
                            ("l3=1G", "'l3'; the nearest is 'l3cache'")]:
            done = self.hiertopo("map", write_pairs(4), *TWO_HOSTS, "--rates", rates, status=2)
            self.assertIn(name, done.stderr)

    def test_a_rate_without_links_is_named(self):
        Path("net").write_text(LEAVES)
        words = ["map", write_pairs(4), *FOUR_HOSTS, "--network=net", "--rates"]
        done = self.hiertopo(*words, "host=1,switch1=1,switch3=1,torus=1,gpu=1")
        self.assertIn("crosses no such link: switch3, torus, gpu\n", done.stderr)
        self.assertNotIn("no such link", self.hiertopo(*words, "host=1,switch=1").stderr)

    def test_the_picture_has_a_bar_for_each_link(self):
        Path("net").write_text(LEAVES.replace("=x", "=<x>"))
        self.hiertopo("map", write_pairs(4), *FOUR_HOSTS, "--network=net", "--svg=svg",
                      "--rates=host=1K,switch1=500")
        before, after = ElementTree.parse("svg").findall(f"{SVG}svg/{SVG}g")
        heights = [[float(bar.get("height")) for bar in chart.iter(f"{SVG}rect")]
                   for chart in (before, after)]
        self.assertEqual([[4 * height / heights[0][0] for height in chart] for chart in heights],
                         [[4, 4, 1, 1, 1, 1], [1, 1, 1, 1]])
        self.assertIn("4 s on switch1 <x>", "".join(before.itertext()))


class WholeRun(CommandTest):
    """Host a sends 6,000 bytes with the headers, and none once ranks 0 and 2 share it."""

    def record(self, in_mpi, in_all, *lines):
        return write_run("send 0 2 5872 1", f"time 0 {in_mpi}000000000 {in_all}000000000",
                         f"time 1 {in_all}000000000 {in_all}000000000", *lines)

    def test_it_saves_what_the_link_saves_within_the_time_in_mpi(self):
        for in_mpi, in_all, after, worthwhile in [(8, 10, 4, True), (5, 10, 5, True),
                                                  (900, 1000, 994, False)]:
            words = ["map", self.record(in_mpi, in_all), *TWO_HOSTS, "--rates=host=1K"]
            run = self.json_of(*words)["run"]
            self.assertEqual([run["before"], run["in_mpi"], run["worthwhile"]],
                             [in_all, in_mpi, worthwhile])
            self.assertAlmostEqual(run["after"], after, places=4)
            summary = self.hiertopo(*words).stderr
            self.assertIn(f"{in_all} s as recorded, {in_mpi} s of it in MPI; about {after} s",
                          summary)
            self.assertEqual("not worth it" in summary, not worthwhile)

    def test_a_guessed_rate_may_be_as_low_as_5_mb_a_second(self):
        for size, in_mpi, saved in [(10**10, 900, 900), (10**10, 10, 10), (10**9, 900, 200),
                                    (10**7, 900, 2)]:
            traffic = self.record(in_mpi, 1000, f"send 0 2 {size} 0")
            run = self.json_of("map", traffic, *TWO_HOSTS)["run"]
            self.assertAlmostEqual(run["at_best"], 1000 - saved, delta=0.5)
            self.assertEqual(run["worthwhile"], saved > 20)

    def test_a_recording_brings_its_machine(self):
        self.hiertopo("show", *TWO_HOSTS, "--save=job")
        files = ["\n|".join([f"file {path.name}", *path.read_text().splitlines()])
                 for path in Path("job").iterdir()]
        summary = self.hiertopo("map", self.record(8, 10, *files), "--rates=host=1K").stderr
        self.assertIn("4 ranks on 2 hosts", summary)
        self.assertIn("about 4 s after, 2.50 times as fast\n", summary)
        self.assertNotIn("takes the recorded run", summary)
        summary = self.hiertopo("map", "run", "--hosts=3", "--node=core:2 pu:1").stderr
        self.assertIn("4 ranks on 3 hosts", summary)
        self.assertIn("takes the recorded run", summary)


if __name__ == "__main__":
    unittest.main()
