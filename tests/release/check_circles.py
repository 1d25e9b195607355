#!/usr/bin/env python3
"""The files of lib/ and tools/ call each other one way. Takes the build folder."""
import json
import os
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()


def linked_together():
    """Each library's object files, and the command's, with their sources."""
    targets = defaultdict(dict)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        output = Path(entry["output"])
        if output.parts[0] in ("lib", "tools") and (BUILD / output).exists():
            target = "tools" if output.parts[0] == "tools" else str(output.parent)
            targets[target][str(output)] = os.path.normpath(entry["file"]).lstrip("./")
    return {target: objects for target, objects in targets.items() if len(objects) > 1}


def symbols(objects, kind):
    listing = subprocess.run(["nm", "-APg", kind, *objects], cwd=BUILD, check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    return [(objects[line.split(": ")[0]], line.split(": ")[1].split()[0])
            for line in listing.splitlines()]


def circles(objects):
    """Each as lines of text. One call of a circle is dropped to find the next."""
    homes = {symbol: source for source, symbol in symbols(objects, "--defined-only")}
    calls = defaultdict(dict)
    for source, symbol in symbols(objects, "--undefined-only"):
        if symbol in homes:
            calls[source][homes[symbol]] = symbol
    while True:
        try:
            TopologicalSorter(calls).prepare()
            return
        except CycleError as error:
            files = error.args[1][::-1]
        yield [f"  {a} needs {calls[a][b]} of {b}" for a, b in zip(files, files[1:])]
        del calls[files[-2]][files[-1]]


def main():
    targets = linked_together()
    assert "tools" in targets and len(targets) > 1, f"{BUILD} is not built"
    found = [circle for objects in targets.values() for circle in circles(objects)]
    for circle in found:
        print("These files call each other in a circle:", *circle, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
