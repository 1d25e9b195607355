"""Which launcher counts, and what it says: rank, size, local rank and local size."""

import os
import socket
import subprocess
import sys
import unittest

PROGRAM = sys.argv.pop()


def slurm(rank, size):
    return (f"SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_NODEID=0 SLURM_PROCID={rank} "
            f"SLURM_LOCALID={rank} SLURM_STEP_NUM_TASKS={size} SLURM_STEP_TASKS_PER_NODE={size} ")


def hydra(rank, size):
    return f"MPI_LOCALRANKID={rank} MPI_LOCALNRANKS={size} PMI_RANK={rank} PMI_SIZE={size} "


def open_mpi(rank, size):
    return "".join(f"OMPI_COMM_WORLD_{scope}RANK={rank} OMPI_COMM_WORLD_{scope}SIZE={size} "
                   for scope in ["", "LOCAL_"])


def flux(rank, size, local_rank=None, nodes=1):
    return (f"FLUX_TASK_RANK={rank} FLUX_JOB_SIZE={size} PMI_RANK={rank} PMI_SIZE={size} "
            f"FLUX_TASK_LOCAL_ID={rank if local_rank is None else local_rank} "
            f"FLUX_JOB_NNODES={nodes} ")


def torchrun(rank, size):
    return (f"LOCAL_RANK={rank} LOCAL_WORLD_SIZE={size} RANK={rank} WORLD_SIZE={size} "
            "TORCHELASTIC_RUN_ID=none MASTER_ADDR=localhost MASTER_PORT=29500 ")


def start(*layers, **options):
    """Each layer of variables is set by a process of its own, the outermost first."""
    words = []
    for layer in layers:
        words += ["sh", "-c", '"$@"; true', "sh", "env", *layer.split()]
    return subprocess.Popen([*words, PROGRAM], stdout=subprocess.PIPE,
                            env={"PATH": os.environ["PATH"]}, **options)


def answer(process):
    return [int(word) for word in process.communicate(timeout=60)[0].split()]


def launch(*layers):
    return answer(start(*layers))[:4]


class Variables(unittest.TestCase):
    def test_none(self):
        self.assertEqual(launch("RANK=3 WORLD_SIZE=8"), [-1, -1, -1, -1])

    def test_mvapich(self):
        for prefix in ["MV2", "MVP"]:
            variables = open_mpi(1, 3).replace("OMPI", prefix)
            self.assertEqual(launch(variables), [1, 3, 1, 3])

    def test_a_batch_script_is_no_task(self):
        script = ("SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NTASKS=8 "
                  "SLURM_TASKS_PER_NODE=4(x2)")
        self.assertEqual(launch(script), [-1, -1, -1, 4])

    def test_the_workers_of_one_torchrun_share_a_key(self):
        first, second, other = (answer(start(variables))[4] for variables in [
            torchrun(0, 2), torchrun(1, 2), torchrun(0, 2) + "MASTER_PORT=29501"])
        self.assertEqual(first, second)
        self.assertNotIn(first, [0, other])


class Nesting(unittest.TestCase):
    def pairs(self):
        launchers = [slurm, hydra, open_mpi, flux, torchrun]
        return [(outer, inner) for outer in launchers for inner in launchers if outer != inner]

    def test_the_innermost_counts(self):
        for outer, inner in self.pairs():
            for rank, size in [(1, 2), (0, 1)]:
                with self.subTest(outer=outer.__name__, inner=inner.__name__, size=size):
                    self.assertEqual(launch(outer(2, 4), inner(rank, size)),
                                     [rank, size, rank, size])

    def test_where_ancestors_do_not_tell_the_one_with_several_tasks_counts(self):
        for outer, inner in self.pairs():
            with self.subTest(outer=outer.__name__, inner=inner.__name__):
                self.assertEqual(launch(outer(0, 1) + inner(1, 2)), [1, 2, 1, 2])

    def test_an_unknown_launcher_inside_a_step_gives_the_rank(self):
        self.assertEqual(launch(slurm(0, 1), "PMIX_RANK=5")[0], 5)

    def test_a_step_inside_mpiexec_has_its_own_ranks(self):
        alone_on_its_node = slurm(0, 1) + "SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3"
        self.assertEqual(launch(hydra(0, 1), alone_on_its_node), [2, 3, 0, 1])

    def test_a_script_that_imitates_a_launcher_is_none(self):
        alone = answer(start(slurm(1, 4)))
        for script in ["LOCAL_RANK=1", "LOCAL_RANK=0 RANK=1 WORLD_SIZE=4", "MPI_LOCALRANKID=1",
                       "LOCAL_RANK=1 LOCAL_WORLD_SIZE=4"]:
            self.assertEqual(answer(start(slurm(1, 4), script)), alone, script)


class UnevenFlux(unittest.TestCase):
    def local_size(self, rank, size, reply):
        ours, theirs = socket.socketpair()
        with ours, theirs, ours.makefile("rw") as server:
            ours.settimeout(60)
            process = start(flux(rank, size, 0, 2) + f"PMI_FD={theirs.fileno()}",
                            pass_fds=[theirs.fileno()])
            self.assertEqual(server.readline(), "cmd=get_my_kvsname\n")
            print("cmd=my_kvsname rc=0 kvsname=job", file=server, flush=True)
            self.assertEqual(server.readline(), "cmd=get kvsname=job key=PMI_process_mapping\n")
            print(f"cmd=get_result {reply}", file=server, flush=True)
            return answer(process)[3]

    def test_its_pmi_has_the_counts(self):
        for blocks, hosts in [("(0,1,6),(1,1,2)", "AAAAAABB"), ("(0,2,1)", "ABABA"),
                              ("(0,2,3)", "AAABB"), ("(0,2,1),(0,1,4),(1,1,1)", "ABAAAABA")]:
            sizes = [self.local_size(rank, len(hosts), f"rc=0 value=(vector,{blocks})")
                     for rank in range(len(hosts))]
            self.assertEqual(sizes, [hosts.count(host) for host in hosts], blocks)

    def test_without_an_answer_the_variables_count(self):
        for reply in ["rc=-1", "rc=0 value=", "rc=0 value=(vector)", "rc=0 value=(vector,(0,0,1))",
                      "rc=0 value=(vector,(0,1"]:
            self.assertEqual(self.local_size(0, 8, reply), 4, reply)

    def test_the_last_of_two_hosts_has_the_rest(self):
        self.assertEqual(launch(flux(7, 8, 1, 2)), [7, 8, 1, 2])
        self.assertEqual(launch(flux(7, 8, 3, 2)), [7, 8, 3, 4])


if __name__ == "__main__":
    unittest.main()
