"""Every public C function is bound in each language, or listed in its left_out.txt.

The arguments are LANGUAGE and the source files that call the C functions.
"""

import ast
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def bound_in_python(code):
    return {node.attr for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Attribute)}


def bound_in_fortran(code):
    return set(re.findall(r"^[^!\n]*\bname='(\w+)'\)", code, flags=re.MULTILINE))


READERS = {"python": bound_in_python, "fortran": bound_in_fortran}

# Of these names only the first is bound.
SAMPLES = {
    "python": """lib.first()  # lib.second()\n"lib.third()"\nfourth = 4\n""",
    "fortran": "bind(c, name='first') ! bind(c, name='second')\nsubroutine third\n",
}


def main(language, *sources):
    public = set(re.findall(r"(hiertopo_\w+);", (ROOT / "lib/hiertopo.sym").read_text()))
    listed = (ROOT / "bindings" / language / "left_out.txt").read_text()
    left_out = set(re.sub(r"#.*", "", listed).split())
    bound_in = READERS[language]
    assert bound_in(SAMPLES[language]) == {"first"}
    bound = public & set().union(*(bound_in(Path(source).read_text()) for source in sources))
    faults = {
        "neither bound nor listed": public - bound - left_out,
        "bound, but listed as left out": bound & left_out,
        "listed, but not public": left_out - public,
    }
    for fault, names in faults.items():
        if names:
            print(f"{language}: {fault}: {' '.join(sorted(names))}")
    return 1 if any(faults.values()) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
