"""Debian's programs: how to start each, and where its answers stand."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

NUMBER = r"-?\d+\.?\d*(?:[eE][-+]?\d+)?"
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "SCOTCH_PTHREAD_NUMBER": "1",
               "PETSC_DIR": "/usr/lib/petscdir/petsc3.18/x86_64-linux-gnu-real"}


@dataclass
class Program:
    command: str
    pattern: str  # its group has the answers, at its last match
    tolerance: float = 1e-9  # relative
    log: str | None = None  # where they are not on standard output

    def answers(self, output: str) -> list[float]:
        text = Path(self.log).read_text() if self.log else output
        matches = re.findall(self.pattern, text, re.DOTALL)
        if not matches:
            raise SystemExit(f"the program's output lacks {self.pattern!r}:\n{text[-2000:]}")
        return [float(word) for word in re.findall(NUMBER, matches[-1])]


PROGRAMS = {
    "lammps": Program("lmp -in melt.lammps", r"Press *\n(.*?)Loop time"),
    # Its plain runs differ too.
    "gromacs": Program("gmx_mpi -nobackup mdrun -s water.tpr -ntomp 1 -pin off -dlb no -notunepme "
                       "-npme 4", r"Step +Time\n.*?Kinetic En\.\n(.*?)\n", 2e-3, "md.log"),
    "espresso": Program("pw.x -nk 2 -in silicon.in", r"! +total energy += +(\S+)"),
    "gpaw": Program("/usr/bin/python3 bands.py", r"energy (\S+)", 1e-8),
    "cp2k": Program("cp2k.popt -i water.cp2k", r"ENERGY\| Total FORCE_EVAL.*?: +(\S+)"),
    "petsc": Program("/usr/bin/python3 multigrid.py", r"(\d+ iterations, norm \S+)", 1e-8),
    "fenicsx": Program("dolfinx-scaling-test --problem_type poisson --scaling_type strong --ndofs "
                       "20000 -ksp_type cg -ksp_rtol 1e-4 -pc_type bjacobi",
                       r"Solution norm: +(\S+)", 1e-4),
}
