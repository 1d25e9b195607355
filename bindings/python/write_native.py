"""write_native.py HEADERS HANDLE OUTPUT: has cffi write the C source of the extension module.

HANDLE says what MPI's handles are: "pointer", "integer", or "none" in a build without MPI.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

import cffi  # type: ignore[import]
from headers import code_of, constants

OTHER_DECLARATIONS = """
static const char *const BUILT_FOR;
static const int HIERTOPO_WITH_MPI;
static const int HIERTOPO_NONE;
void free(void *);
"""

# Some of these tell whether mpi4py runs on the same MPI.
MPI_DECLARATIONS = """
typedef int... MPI_Count;
static const MPI_Comm MPI_COMM_WORLD;
static void *const MPI_IN_PLACE;
static int *const MPI_UNWEIGHTED;
static int *const MPI_WEIGHTS_EMPTY;
int MPI_Initialized(int *flag);
"""


def list_headers(header: Path, ordered: list[Path]) -> list[Path]:
    """Each comes after those that it includes."""
    header = header if header.exists() else header.with_suffix(".h.in")
    if header not in ordered:
        for name in re.findall(r"#include <hiertopo/(.*)>", header.read_text(encoding="utf-8")):
            list_headers(header.with_name(name), ordered)
        ordered.append(header)
    return ordered


def needs_mpi(header: Path) -> bool:
    return header.with_name("mpi_abi.h.in") in list_headers(header, [])


def main(folder: str, handle: str, output: str) -> None:
    builder = cffi.FFI()
    headers = list_headers(Path(folder, "hiertopo.h"), [])
    if handle == "none":
        headers = [header for header in headers if not needs_mpi(header)]
    else:
        kind = "... *" if handle == "pointer" else "int... "
        for name in ("Comm", "Info", "Datatype", "Op"):
            builder.cdef(f"typedef {kind}MPI_{name};")
        builder.cdef(MPI_DECLARATIONS)
    builder.cdef(OTHER_DECLARATIONS)
    for header in headers:
        lengths = [f"#define {name} {value}\n" for name, value in constants(header).items()
                   if name.startswith("HIERTOPO_MAX_")]
        builder.cdef("".join(lengths) + code_of(header).replace("HIERTOPO_API", ""))
    builder.set_source("hiertopo._native", "#include <hiertopo/hiertopo.h>")
    builder.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
