#!/usr/bin/env python3
"""wrappers.py PREPROCESSED_MPI_H TABLE WRAPPERS: writes the code that intercepts MPI's calls.

These are the functions that take a communicator or a callback, or may wait for other ranks. TABLE
has a row HT_CALL(name, profiling_name, (words), (arguments)) for each, whose parameters are plain
integers, for code without mpi.h; likewise an HT_LOCAL_CALL for each other function, and all names
in HT_DECLARED. WRAPPERS has the C functions that intercept.
"""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

# For each family of calls, the member of struct ht_call that each argument goes to, or _ for none.
# A family takes in the immediate, persistent and large-count forms. The communicator, the window
# and the request are found by their types, and so are arrays of counts and of datatypes.
SENT = "from sent.count sent.type"
SENT_V = "from sent.count _ sent.type"
RECEIVED = "to received.count received.type"
RECEIVED_V = "to received.count displs received.type"
REDUCED = "from to received.count received.type op"
FAMILIES = {
    "SEND": {
        "send bsend ssend rsend sendrecv sendrecv_replace": f"{SENT} peer",
        "psend": "from _ _ sent.type peer sent.count=a1*a2",
    },
    "ONE_SIDED": {
        "put rput accumulate raccumulate": f"{SENT} peer",
        "get rget": f"{RECEIVED} peer",
        "get_accumulate rget_accumulate": f"{SENT} {RECEIVED} peer _ _ _ op",
        "fetch_and_op": "from to sent.type peer _ op sent.count=1 received={.count=1,.type=a2}",
        "compare_and_swap": "from _ to sent.type peer sent.count=2 received={.count=1,.type=a3}",
    },
    "NEIGHBORS": {
        "neighbor_allgather neighbor_allgatherv neighbor_alltoall": SENT,
        "neighbor_alltoallv neighbor_alltoallw": SENT_V,
    },
    "COLLECTIVE": {
        "barrier": "",
        "bcast": f"{RECEIVED} peer",
        "reduce": f"{REDUCED} peer",
        "allreduce scan exscan reduce_scatter reduce_scatter_block": REDUCED,
        "gather scatter": f"{SENT} {RECEIVED} peer",
        "gatherv": f"{SENT} {RECEIVED_V} peer",
        "scatterv": f"{SENT_V} {RECEIVED} peer",
        "allgather alltoall": f"{SENT} {RECEIVED}",
        "allgatherv": f"{SENT} {RECEIVED_V}",
        "alltoallv alltoallw": f"{SENT_V} {RECEIVED_V}",
    },
}
ARRAYS = {"count int": "counts", "count MPI_Count": "counts_c", "type MPI_Datatype": "types",
          "displs int": "displs", "displs MPI_Aint": "displs_c"}

# Functions that make the call themselves, from `next` and the arguments.
CALLED_BY = {
    "MPI_Init": "ht_run_init",
    "MPI_Init_thread": "ht_run_init_thread",
    "MPI_Comm_set_errhandler": "ht_world_set_errhandler",
    "MPI_Errhandler_set": "ht_world_set_errhandler",
    "MPI_Comm_get_attr": "ht_world_get_attr",
    "MPI_Attr_get": "ht_world_get_attr",
    "MPI_Win_allocate": "ht_faults_win_allocate",
    "MPI_Win_allocate_c": "ht_faults_win_allocate_c",
}
# Likewise, but only the program's own calls while they are recorded.
COUNTED_BY = {"MPI_Start": "ht_count_start", "MPI_Startall": "ht_count_startall",
              "MPI_Request_free": "ht_count_request_free", "MPI_Pcontrol": "ht_count_pcontrol"}
# These concern the process, not its rank, so they go to the original world.
NOT_RENUMBERED = {"MPI_Abort", "MPI_Comm_set_errhandler", "MPI_Errhandler_set"}

JOINING = {"MPI_Comm_spawn", "MPI_Comm_spawn_multiple", "MPI_Comm_connect", "MPI_Comm_accept",
           "MPI_Comm_join"}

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

HANDLES = "|".join([r"\bMPI_(Comm|Request|Win|File|Message)\b", *CALLBACKS])
CONVERSIONS = ("_c2f", "_f2c", "_toint", "_fromint")

NOTICE = "/* Written by wrappers.py from mpi.h. */\n"

# The hooks have a function of their own with the same parameters, so that a wrapper ends in a jump.
WRAPPER = """
static __attribute__((noinline)) int hooked_{spelling}({parameters})
{{
    int (*next)({types}) = (__typeof__(next))nexts[HT_NUMBER_{spelling}];
    const struct ht_call call = {{.function = HT_NUMBER_{name}, {members}}};
    struct ht_amounts amounts;
    struct ht_hooks hooks = {{.amounts = &amounts}};

    return ht_hooks_after(&hooks, &call, ht_hooks_before(&hooks, &call) ? hooks.code : {hooked});
}}

static int wrap_{spelling}({parameters})
{{
    int (*next)({types}) = (__typeof__(next))nexts[HT_NUMBER_{spelling}];

    {preparation}
    return ht_hooks_are_on({kind}) ? hooked_{spelling}({arguments}) : {call};
}}
"""


@dataclass
class Function:
    name: str
    types: list[str]
    called_by: str | None

    @property
    def profiling_name(self) -> str:
        return ("P" if self.name[0] == "M" else "p") + self.name

    @property
    def is_intercepted(self) -> bool:
        return not self.name.endswith(CONVERSIONS) and bool(
            self.called_by or self.name in COUNTED_BY or re.search(HANDLES, ", ".join(self.types)))

    @property
    def parameters(self) -> list[tuple[str, str]]:
        return [(kind, f"a{i}") for i, kind in enumerate(self.types)]

    @property
    def arguments(self) -> str:
        return ", ".join(argument for _, argument in self.parameters)


def type_of(parameter: str) -> str:
    """Drops the name, if there is one, and turns an array into a pointer."""
    words = re.findall(r"\w+|[*.]", re.sub(r"\[.*?\]", "", parameter))
    if len([word for word in words if word not in ("const", "unsigned", "*")]) > 1:
        words.pop()
    return " ".join(words + ["*"] * parameter.count("["))


def c_functions(header: str) -> list[Function]:
    declared = dict(re.findall(r"\bint\s+(MPIX?_\w+)\s*\(([^()]*)\)", header))
    # Profilers take a word or two after the level.
    declared["MPI_Pcontrol"] = "int level, void *a, void *b, void *c"
    return [Function(name, [type_of(each) for each in parameters.split(",") if each != "void"],
                     CALLED_BY.get(name)) for name, parameters in sorted(declared.items())]


def fortran_functions() -> list[Function]:
    """As compilers and their flags spell them, and in the module mpi_f08."""
    return [Function(spelling, types.split(", "), called_by)
            for names, (called_by, types) in FORTRAN.items() for name in names.split()
            for spelling in [f"MPI_{name.upper()}",
                             *(f"mpi_{name}{end}" for end in ("", "_", "__", "_f08_"))]]


def members_of(function: Function, roles: list[str]) -> dict[str, str]:
    members = dict(role.split("=", 1) for role in roles if "=" in role)
    for role, (kind, argument) in zip([role for role in roles if "=" not in role],
                                      function.parameters):
        side, dot, member = role.rpartition(".")
        if kind.endswith("*"):
            member = ARRAYS.get(f"{member} {kind.split()[-2]}", member)
        members[side + dot + member] = argument
    by_type = {"MPI_Comm": "comm", "MPI_Win": "window", "MPI_Request *": "request"}
    members.update({by_type[kind]: name for kind, name in function.parameters if kind in by_type})
    return {member: value for member, value in members.items() if member != "_"}


def describe(function: Function) -> dict[str, str]:
    """The members of its struct ht_call."""
    name, is_persistent = re.subn(r"_init$", "", re.sub(r"^mpix?_|_c$", "", function.name.lower()))
    for kind, table in FAMILIES.items():
        for families, roles in table.items():
            for family in {name, re.sub(r"^i", "", name)} & set(families.split()):
                collective = {"collective": f"HT_{family.upper()}"} if kind == "COLLECTIVE" else {}
                return {"kind": f"HT_CALL_{kind}", "is_persistent": str(is_persistent),
                        **collective, **members_of(function, roles.split())}
    return {"kind": "HT_CALL_OTHER"}


def preparation_of(function: Function) -> list[str]:
    return (["ht_limit_note_other_job();"] * (function.name in JOINING) +
            [f"{argument} = ht_world_for({argument});" for kind, argument in function.parameters
             if kind == "MPI_Comm" and function.name not in NOT_RENUMBERED] +
            [f"{argument} = ht_callback_relay({argument}, {takes});"
             for kind, argument in function.parameters
             for pattern, takes in CALLBACKS.items() if re.fullmatch(pattern, kind)])


def wrappers_of(function: Function) -> str:
    members = describe(function)
    arguments, counted_by = function.arguments, COUNTED_BY.get(function.name)
    call = (f"{function.called_by}(next, " if function.called_by else "next(") + f"{arguments})"
    # mpi.h may hide the types of old callbacks.
    types = [re.sub("|".join(CALLBACKS), "void *", kind) for kind in function.types]
    parts = {
        "name": function.name,
        "kind": members["kind"],
        "types": ", ".join(types),
        "parameters": ", ".join(f"{kind} a{i}" for i, kind in enumerate(types)),
        "arguments": arguments,
        "members": ", ".join(f".{member} = {value}" for member, value in members.items()),
        "preparation": " ".join(preparation_of(function)),
        "call": call,
        "hooked": f"hooks.is_programs ? {counted_by}(next, {arguments}) : {call}" if counted_by
                  else call,
    }
    return "".join(
        WRAPPER.format(spelling=name, **parts) for name in (function.name, function.profiling_name))


def row_of(function: Function) -> str:
    if any(re.fullmatch(r"float|double|[. ]+", kind) for kind in function.types):
        if function.is_intercepted:
            sys.exit(f"{function.name} has a parameter that is neither an integer nor a pointer")
        return ""
    words = ", ".join(f"{'int64_t' if kind in ('MPI_Count', 'MPI_Offset') else 'uintptr_t'} {word}"
                      for kind, word in function.parameters)
    return (f"HT_{'' if function.is_intercepted else 'LOCAL_'}CALL({function.name}, "
            f"{function.profiling_name}, ({words or 'void'}), ({function.arguments}))\n")


def declared_in(header: str) -> str:
    """A library of the standard ABI may have more, which its programs cannot call."""
    found = sorted(set(re.findall(r"\bP?(MPIX?_[A-Z][a-z]\w*)", header)))
    names = [""] if "MPI_ABI_Comm" in header else found
    rows = ", ".join(f'"{name}"' for name in names)
    return (f"#define HT_DECLARED {rows}\n"
            f"#define HT_LONGEST_DECLARED {max(map(len, names)) + 1}\n")


def main(header_path: str, table: str, wrappers: str) -> None:
    header = Path(header_path).read_text(errors="replace")
    functions = c_functions(header) + fortran_functions()
    if "MPI_Send" not in [function.name for function in functions]:
        sys.exit(f"{header_path} does not declare MPI's functions")
    Path(table).write_text(NOTICE + declared_in(header) + "".join(map(row_of, functions)))
    Path(wrappers).write_text(
        NOTICE + "".join(wrappers_of(each) for each in functions if each.is_intercepted))


if __name__ == "__main__":
    main(*sys.argv[1:])
