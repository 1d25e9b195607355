"""A recording that release 1.1 wrote, of four ranks on a described machine.

Each rank sent 40,000 bytes to the one two further on. Rank 1 broadcast 100 bytes, and all exchanged
10 in an all-to-all. The even and the odd ranks each had an allreduce of 8 and an exscan of 4.
"""

import unittest

from harness import HERE, CommandTest

RECORDING = str(HERE / "recorded_by_1.1.traffic")


class RecordedBy11(CommandTest):
    def test_its_sends_and_collectives(self):
        plan = self.json_of("map", RECORDING)
        self.assertEqual([plan["ranks"], plan["unit"]], [4, "bytes"])
        # Every edge of the broadcast's tree joins the two hosts: 1 to 2 and 3, and 3 to 0.
        self.assertEqual(plan["between_hosts"]["before"],
                         4 * 40000 + 3 * 100 + 8 * 10 + 4 * 8 + 2 * 4)

    def test_its_machine(self):
        plan = self.json_of("map", RECORDING)
        self.assertEqual([level["name"] for level in plan["levels"]], ["switch", "package"])
        self.assertEqual(sorted((place["host"], place["cpus"]) for place in plan["places"]),
                         [(0, "0-1"), (0, "2-3"), (1, "0-1"), (1, "2-3")])
        self.assertRegex(plan["prediction"]["before"]["busiest_link"], "^host n[12]$")

    def test_its_times(self):
        # Rank 2 ran the longest, and rank 0 computed the longest.
        run = self.json_of("map", RECORDING)["run"]
        self.assertAlmostEqual(run["before"], 0.237025187, 9)
        self.assertAlmostEqual(run["in_mpi"], 0.237025187 - (0.235685082 - 0.235593380), 9)


if __name__ == "__main__":
    unittest.main()
