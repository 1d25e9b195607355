"""planted.py HIERTOPO MIXES [PART...]: plants causes in real runs, and checks what `report` says.

It needs a build for Open MPI, root, LAMMPS, and two idle cores. The parts are causes, clean, lammps
and large; by default all of them.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parents[1]
HIERTOPO, MIXES = map(os.path.abspath, sys.argv[1:3])
MPIEXEC = ["mpiexec.openmpi", "--timeout", "100", "--oversubscribe"]
SEEDS = 3
LATENCY = 500  # microseconds of each cable


def execute(*words, **variables):
    done = subprocess.run(list(map(str, words)), env=os.environ | variables, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    if done.returncode != 0:
        sys.exit(f"{done.args} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


class Pair:
    """Two ranks of this machine, on the cores given."""

    flags = []

    def __init__(self, cores="0 1"):
        self.cores = cores

    def launch(self, *words):
        bind = f'set -- {self.cores} "$@"; eval core=\\$$((OMPI_COMM_WORLD_RANK + 1)); shift 2; '
        return execute(TESTS / "support/launch", 2, "sh", "-c",
                       bind + 'exec taskset -c $core "$@"', "sh", *words,
                       MPIEXEC="mpiexec.openmpi", MPIEXEC_TIMEOUT="100")


class Cluster:
    """Four emulated hosts under one switch."""

    def __init__(self, each, layout="slot", megabits=50, latency=0):
        self.words = [TESTS / "support/cluster", "n0,n1,n2,n3", f"{megabits}mbit", "10gbit",
                      *MPIEXEC, "--bind-to", "none", "--map-by", layout, "-n", 4 * each,
                      "--host", ",".join(f"n{host}:{each}" for host in range(4))]
        self.variables = {"CLUSTER_LATENCY": str(latency)} if latency else {}
        self.flags = ["--rates", f"host={megabits / 8}M", "--latencies", f"host={latency + 50}us"]

    def launch(self, *words):
        return execute(*self.words, *words, **self.variables)


def report(*flags):
    return json.loads(execute(HIERTOPO, "report", "run.traffic", "--json", *flags))


def loop_seconds(output):
    return float(re.search(r"loop (\S+)", output)[1])


def record(job, *program):
    Path("run.traffic").unlink(missing_ok=True)
    return job.launch(HIERTOPO, "run", "--record", "run.traffic", "--", *program)


def plant(kind, pick):
    """The job, the arguments of mixes, and the load balance if that is planted."""
    size = pick(100000, 200000)
    if kind == "imbalance":
        extra = pick(10000, 40000)
        return (Pair(), [30, "sleep/20000", f"sleep/{extra}/{pick(0, 1)}", "allreduce/8"],
                (20000 + extra / 2) / (20000 + extra))
    return *{
        "binding": (Pair("0 0"), [30, f"compute/{pick(10000, 20000)}", "allreduce/8"]),
        "io": (Pair(), [30, "sleep/2000", f"write/{40 * size}"]),
        "latency": (Cluster(1, megabits=1000, latency=LATENCY),
                    [pick(300, 500), "sleep/500", "allreduce/8"]),
        "bandwidth": (Cluster(2), [50, "sleep/5000", f"shift/{size}"]),
        "order": (Cluster(3, "node"), [30, "sleep/5000", f"shift/{size}"]),
        "collectives": (Cluster(3), [8, "sleep/5000", f"bcast/{5 * size}", f"shift/{size}"]),
    }[kind], None


def check(name, is_right, text):
    print(f"{name:14} {'ok' if is_right else 'WRONG':6} {text}", flush=True)
    return is_right


def kinds_of(findings):
    return ", ".join(f"{found['kind']} {found['seconds'] or 0:.2f} s" for found in findings)


def check_remedy(kind, job, program, plain, stated):
    remedy = ["--traffic", "run.traffic"] if kind == "order" else ["--collectives"]
    gain = plain - loop_seconds(job.launch(HIERTOPO, "run", *remedy, *job.flags, "--", *program))
    return check("  its remedy", abs(gain - stated) <= 0.25 * stated,
                 f"gains {gain:.2f} s, stated {stated:.2f} s")


def causes():
    first = []
    for kind in ["imbalance", "binding", "io", "latency", "bandwidth", "order", "collectives"]:
        for seed in range(SEEDS):
            job, items, balance = plant(kind, random.Random(f"{kind}{seed}").randint)
            plain = loop_seconds(record(job, MIXES, *items))
            found = report(*job.flags)
            findings, guessed = found["findings"], report()["findings"]
            first.append(check(kind, findings and findings[0]["kind"] == kind,
                               f"of {plain:.2f} s: {kinds_of(findings)}"
                               + (f"; rates guessed: {kinds_of(guessed)}" if job.flags else "")))
            if balance:
                measured = found["efficiency"]["load_balance"]
                yield check("  load balance", abs(measured - balance) <= 0.02,
                            f"{measured:.3f}, planted {balance:.3f}")
            if first[-1] and kind in ("order", "collectives"):
                yield check_remedy(kind, job, [MIXES, *items], plain, findings[0]["seconds"])
    right = sum(map(bool, first))
    yield check("planted first", right >= 0.95 * len(first), f"{right} of {len(first)}")


def clean():
    for job, items in [(Pair(), [50, "sleep/20000", "allreduce/8", "shift/10000"]),
                       (Pair(), [50, "compute/20000", "shift/100000"]),
                       (Cluster(1, megabits=1000), [20, "sleep/50000", "allreduce/8"]),
                       (Cluster(2, megabits=1000), [20, "sleep/50000", "shift/10000"])]:
        record(job, MIXES, *items)
        findings = report(*job.flags)["findings"] + report()["findings"]
        yield check("clean", not findings, kinds_of(findings))


def lammps():
    """Its table has the least, mean and most seconds of each section. Comm and Modify, where the
    balancing is, hold its waiting too, so the work is that of Pair and Neigh."""
    for balancing in (0, 1):
        output = record(Pair(), "lmp", "-in", HERE / "droplet.lammps", "-var", "bal", balancing,
                        "-var", "steps", 600, "-log", "none")
        rows = re.findall(r"^(?:Pair|Neigh) +\| (\S+) +\| (\S+) +\| (\S+)", output, re.MULTILINE)
        table = sum(float(row[1]) for row in rows) / sum(float(row[2]) for row in rows)
        found = report()
        ours = found["efficiency"]["load_balance"]
        yield check(f"droplet, bal {balancing}", abs(ours - table) <= 0.03,
                    f"load balance {ours:.3f}, LAMMPS's {table:.3f}; {kinds_of(found['findings'])}")


def large():
    sys.path += [str(TESTS / folder) for folder in ("report", "devices", "tools")]
    os.environ["HIERTOPO_COMMAND"] = HIERTOPO
    import made_up

    name = made_up.large(100000).write()
    process = subprocess.Popen([HIERTOPO, "report", name, "--html", "page.html"],
                               stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, size = usage.ru_utime + usage.ru_stime, Path("page.html").stat().st_size
    yield check("100,000 ranks", status == 0 and seconds < 30 and usage.ru_maxrss < 2**20
                and size < 2e6,
                f"{seconds:.1f} s of CPU, {usage.ru_maxrss >> 10} MiB, a page of {size // 1000} kB")


def main():
    parts = {part.__name__: part for part in (causes, clean, lammps, large)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = [result for name in sys.argv[3:] or parts for result in parts[name]()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
