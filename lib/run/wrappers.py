#!/usr/bin/env python3
"""wrappers.py PREPROCESSED_MPI_H OUTPUT: writes the table of the MPI calls that we intercept.

The table has a row for each function that takes a communicator or may wait for other ranks:

    HT_CALL(name, profiling_name, (parameters), (words), (arguments), renumbering, call, counted)

`words` are the parameters as plain integers, for code without mpi.h. `renumbering` applies
HT_COMM() to each communicator argument. `call` passes the arguments on to the function `next`, and
`counted` does the same and counts the traffic. Whoever includes the table defines these macros.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

# How each family of calls is counted, by the functions of count.h. A family takes in the immediate,
# persistent and large-count forms. {N} is the Nth argument, from 0.
POINT_TO_POINT = {
    "send bsend ssend rsend sendrecv sendrecv_replace": "ht_count_send({call}, {3}, {1}, {2})",
    "psend": "ht_count_send({call}, {4}, {1} * {2}, {3})",
    "neighbor_allgather neighbor_allgatherv neighbor_alltoall":
        "ht_count_neighbors({call}, HT_BLOCKS({1}, {2}))",
    "neighbor_alltoallv neighbor_alltoallw": "ht_count_neighbors({call}, HT_BLOCKS({1}, {3}))",
}
ONE_SIDED = {
    "put rput accumulate raccumulate": "ht_count_put({win}, {3}, {1}, {2})",
    "get rget": "ht_count_get({win}, {3}, {1}, {2})",
    "get_accumulate rget_accumulate":
        "ht_count_update({win}, {6}, {10}, HT_BLOCKS({1}, {2}), HT_BLOCKS({4}, {5}))",
    "fetch_and_op": "ht_count_update({win}, {3}, {5}, HT_BLOCKS(1, {2}), HT_BLOCKS(1, {2}))",
    "compare_and_swap":
        "ht_count_update({win}, {4}, MPI_REPLACE, HT_BLOCKS(2, {3}), HT_BLOCKS(1, {3}))",
}
COLLECTIVES = {
    "barrier": "ht_count_reduction({call}, HT_BARRIER, 0, MPI_BYTE)",
    "allreduce": "ht_count_reduction({call}, HT_ALLREDUCE, {2}, {3})",
    "scan exscan": "ht_count_reduction({call}, HT_SCAN, {2}, {3})",
    "reduce_scatter reduce_scatter_block": "ht_count_reduce_scatter({call}, HT_BLOCKS({2}, {3}))",
    "bcast": "ht_count_from_root({call}, HT_BCAST, {3}, HT_BLOCKS({1}, {2}), HT_BLOCKS({1}, {2}))",
    "scatter":
        "ht_count_from_root({call}, HT_SCATTER, {6}, HT_BLOCKS({1}, {2}), HT_BLOCKS({4}, {5}))",
    "scatterv": "ht_count_scatterv({call}, {7}, HT_BLOCKS({1}, {3}))",
    "reduce": "ht_count_to_root({call}, HT_REDUCE, {5}, HT_BLOCKS({2}, {3}), HT_BLOCKS({2}, {3}))",
    "gather": "ht_count_to_root({call}, HT_GATHER, {6}, HT_BLOCKS({1}, {2}), HT_BLOCKS({4}, {5}))",
    "gatherv": "ht_count_gatherv({call}, {7}, HT_BLOCKS({1}, {2}))",
    "allgather": "ht_count_to_all({call}, HT_ALLGATHER, HT_SENT({0}, {1}, {2}, {4}, {5}))",
    "alltoall": "ht_count_to_all({call}, HT_ALLTOALL, HT_SENT({0}, {1}, {2}, {4}, {5}))",
    "allgatherv": "ht_count_allgatherv({call}, HT_SENT({0}, {1}, {2}, {4}, {6}))",
    "alltoallv alltoallw": "ht_count_to_each({call}, HT_SENT({0}, {1}, {3}, {5}, {7}))",
}

# The blocking collectives that --collectives may take, with the member of struct ht_offer for each
# argument before the communicator.
OFFERED = {
    "bcast": "to count type root",
    "reduce": "from to count type op root",
    "allreduce scan exscan reduce_scatter_block": "from to count type op",
    "reduce_scatter": "from to counts{c} type op",
    "gather scatter": "from send_count send_type to count type root",
    "allgather alltoall": "from send_count send_type to count type",
    "allgatherv": "from send_count send_type to counts{c} displs{c} type",
}

# Functions that make the call themselves, from `next` and the arguments: while counting, ...
COUNTED_BY = {"MPI_Start": "ht_count_start", "MPI_Startall": "ht_count_startall"}
# ... and always.
CALLED_BY = {
    "MPI_Init": "ht_run_init",
    "MPI_Init_thread": "ht_run_init_thread",
    "MPI_Request_free": "ht_count_request_free",
    "MPI_Comm_set_errhandler": "ht_world_set_errhandler",
    "MPI_Errhandler_set": "ht_world_set_errhandler",
    "MPI_Comm_get_attr": "ht_world_get_attr",
    "MPI_Attr_get": "ht_world_get_attr",
    "MPI_Reduce": "ht_world_reduce",
    "MPI_Reduce_c": "ht_world_reduce_c",
}
# These concern the process, not its rank, so they go to the original world.
NOT_RENUMBERED = {
    "MPI_Abort", "MPI_Comm_call_errhandler", "MPI_Comm_get_errhandler", "MPI_Errhandler_get",
    "MPI_Comm_set_errhandler", "MPI_Errhandler_set",
}

# The Fortran bindings reach these without MPI's C functions, so they are intercepted too.
FORTRAN = {
    "comm_get_attr attr_get":
        ("ht_world_fortran_get_attr", "ht_fint *, ht_fint *, void *, ht_fint *, void *"),
    "comm_set_attr attr_put": ("ht_world_fortran_set_attr", "ht_fint *, ht_fint *, void *, void *"),
    "comm_create_keyval keyval_create":
        (None, "ht_fortran_callback *, ht_fortran_callback *, void *, void *, void *"),
    "comm_create_errhandler errhandler_create": (None, "ht_fortran_callback *, void *, void *"),
}

# The types of the callbacks that get a relay.
CALLBACKS = {
    r"MPI_(Comm_(copy|delete)_attr|Copy|Delete)_function \*": "HT_TAKES_COMM",
    r"MPI_(Comm_errhandler|Handler)_(function|fn) \*": "HT_TAKES_COMM_POINTER",
    r"MPI_(Win|File)_errhandler_(function|fn) \*": "HT_TAKES_NO_COMM",
    r"ht_fortran_callback \*": "HT_TAKES_FORTRAN_COMM",
}

HANDLES = r"\bMPI_(Comm|Request|Win|File|Message|\w+_(function|fn))\b"
CONVERSIONS = ("_c2f", "_f2c", "_toint", "_fromint")


@dataclass
class Function:
    name: str
    types: list[str]

    @property
    def arguments(self) -> list[str]:
        return [f"a{i}" for i in range(len(self.types))]

    def arguments_of(self, wanted: str) -> list[str]:
        return [name for name, kind in zip(self.arguments, self.types) if kind == wanted]


def type_of(parameter: str) -> str:
    """Drops the name, if there is one, and turns an array into a pointer."""
    words = re.findall(r"\w+|[*.]", re.sub(r"\[.*?\]", "", parameter))
    if len([word for word in words if word not in ("const", "unsigned", "*")]) > 1:
        words.pop()
    return " ".join(words + ["*"] * parameter.count("["))


def functions_in(header: str) -> list[Function]:
    declared = dict(re.findall(r"\bint\s+(MPIX?_\w+)\s*\(([^()]*)\)", header))
    return [
        Function(name, [type_of(parameter) for parameter in parameters.split(",")])
        for name, parameters in sorted(declared.items())
        if (name in CALLED_BY or re.search(HANDLES, parameters)) and not name.endswith(CONVERSIONS)
    ]


def counting_of(function: Function, table: dict[str, str]) -> str | None:
    name = re.sub(r"^mpix?_|_c$", "", function.name.lower())
    family = re.sub(r"_init$", "", name)
    for families, counting in table.items():
        if family in families.split() or re.sub(r"^i", "", family) in families.split():
            request = function.arguments[-1] if family != name else "NULL"
            comm = "".join(function.arguments_of("MPI_Comm"))
            window = "".join(function.arguments_of("MPI_Win"))
            call = f"(struct ht_call){{{comm}, {request}}}"
            return counting.format(*function.arguments, call=call, win=window)
    return None


def offered(function: Function, call: str) -> str:
    name = re.sub(r"^mpi_", "", function.name.lower())
    family = re.sub(r"_c$", "", name)
    for families, members in OFFERED.items():
        if family in families.split():
            names = [*members.format(c=name[len(family):]).split(), "comm"]
            values = ", ".join(f".{member} = a{i}" for i, member in enumerate(names))
            return f"HT_OFFERED({call}, .kind = HT_OFFER_{family.upper()}, {values})"
    return call


def row_of(function: Function, called_by: str | None) -> str:
    name, arguments = function.name, ", ".join(function.arguments)
    if any(re.fullmatch(r"float|double|[. ]+", kind) for kind in function.types):
        sys.exit(f"{name} has a parameter that is neither an integer nor a pointer")

    comms = [] if name in NOT_RENUMBERED else function.arguments_of("MPI_Comm")
    call = f"{called_by}(next, {arguments})" if called_by else f"next({arguments})"
    call = offered(function, call)
    relays = [f"{a} = ht_callback_relay({a}, {taken});"
              for kind, a in zip(function.types, function.arguments)
              for pattern, taken in CALLBACKS.items() if re.fullmatch(pattern, kind)]

    counting = counting_of(function, {**POINT_TO_POINT, **ONE_SIDED, **COLLECTIVES})
    counted = f"HT_THEN({call}, {counting})" if counting else call
    if name in COUNTED_BY:
        counted = f"{COUNTED_BY[name]}(next, {arguments})"

    typed = list(zip(function.types, function.arguments))
    parameters = ", ".join(f"{kind} {argument}" for kind, argument in typed)
    words = ", ".join(f"{'int64_t' if kind in ('MPI_Count', 'MPI_Offset') else 'uintptr_t'} {word}"
                      for kind, word in typed)
    columns = [name, ("P" if name[0] == "M" else "p") + name, f"({parameters})", f"({words})",
               f"({arguments})", " ".join([f"HT_COMM({comm})" for comm in comms] + relays), call,
               counted]
    return f"HT_CALL({', '.join(columns)})\n"


def fortran_names(names: str) -> list[str]:
    """As compilers and their flags spell them, and in the module mpi_f08."""
    return [spelling for name in names.split()
            for spelling in [f"MPI_{name.upper()}",
                             *(f"mpi_{name}{end}" for end in ("", "_", "__", "_f08_"))]]


def main(header: str, output: str) -> None:
    functions = functions_in(Path(header).read_text(errors="replace"))
    if "MPI_Send" not in [function.name for function in functions]:
        sys.exit(f"{header} does not declare MPI's functions")
    rows = [row_of(function, CALLED_BY.get(function.name)) for function in functions]
    rows += [row_of(Function(name, types.split(", ")), called_by)
             for names, (called_by, types) in FORTRAN.items() for name in fortran_names(names)]
    Path(output).write_text("/* Written by wrappers.py from mpi.h. */\n" + "".join(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
