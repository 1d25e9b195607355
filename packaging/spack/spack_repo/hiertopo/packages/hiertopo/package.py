"""The recipe for Spack 1.0 and later. It is untested; see docs/sites.md.

Spack may load it with Python 3.6."""

from typing import List

from spack_repo.builtin.build_systems.meson import MesonPackage  # type: ignore

from spack.package import (  # type: ignore
    EnvironmentModifications, depends_on, extends, license, variant, version)


class Hiertopo(MesonPackage):  # type: ignore
    """Rank reordering, placement, splits and hierarchies that follow the machine, on any MPI."""

    license("BSD-3-Clause")

    # Built from a checkout, by `spack dev-build`.
    version("1.2.0")

    variant("mpi", default=True, description="Without it, only planning and placing")
    variant("scotch", default=True, description="The Scotch mapper")
    variant("yaml", default=True, description="Read Slurm's topology.yaml")
    variant("fortran", default=True, when="+mpi", description="The Fortran module")
    variant("python", default=False, description="The Python package")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("meson@1:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")

    depends_on("mpi@3.1:", when="+mpi")
    depends_on("hwloc@2.5:2")
    depends_on("scotch@7:", when="+scotch")
    depends_on("libyaml", when="+yaml")

    extends("python", when="+python")
    depends_on("py-cffi@1.15:", type=("build", "run"), when="+python")
    depends_on("py-numpy@1.21:", type=("build", "run"), when="+python")
    depends_on("py-mpi4py@3.1:", type="run", when="+python+mpi")

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        if self.spec.satisfies("+mpi"):
            env.set("CC", self.spec["mpi"].mpicc)
        if self.spec.satisfies("+fortran"):
            env.set("FC", self.spec["mpi"].mpifc)

    def meson_args(self) -> List[str]:
        features = [
            f"-D{name}={'enabled' if self.spec.satisfies('+' + name) else 'disabled'}"
            for name in ("scotch", "yaml", "fortran", "python")
        ]
        mpi = "wrapper" if self.spec.satisfies("+mpi") else "none"
        return [f"-Dmpi={mpi}", "-Dtests=disabled", *features]
