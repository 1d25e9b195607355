#!/usr/bin/env python3
"""write_flags.py COMMAND PAGE [--check]: rewrites the page's tables of flags from the command's
--help. With --check, only says what that would change.

A table follows <!-- flags: NAME -->. NAME is "options", "shared" for the other flags that several
commands have alike, or a command for the rest of its own. A row keeps the link on its flag.
"""

from __future__ import annotations

import difflib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

TABLE = re.compile(r"<!-- flags: (\w+) -->\n((?:\|.*\n)*)")
ENTRY = re.compile(r"^  ((?:-\w, )?--\S+(?: \S+)?)\s\s+(.*)", re.MULTILINE)


class Flag(NamedTuple):
    usage: str
    meaning: str
    is_option: bool


def help_of(*words: str) -> str:
    return subprocess.run([*words, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_flags(command: str) -> dict[Flag, list[str]]:
    """Each with the commands that take it."""
    takers = defaultdict(list)
    for name in re.findall(r"^  (\w+) +[A-Z]", help_of(command), re.MULTILINE):
        for section in help_of(command, name).split("\n\n"):
            for usage, meaning in ENTRY.findall(section):
                if usage != "-h, --help":
                    takers[Flag(usage, meaning, section.startswith("Options"))].append(name)
    return takers


def table_of(flag: Flag, commands: list[str]) -> str:
    return "options" if flag.is_option else "shared" if len(commands) > 1 else commands[0]


def name_of(usage: str) -> str:
    return str(re.findall(r"--[\w-]+", usage)[0])


def write_table(name: str, old: str, flags: dict[Flag, list[str]]) -> str:
    links = {name_of(usage): link for usage, link in re.findall(r"\[`(-.*?)`\]\((.*?)\)", old)}
    rows = [["flag", "meaning", "commands"], ["---"] * 3]
    for flag, commands in flags.items():
        if table_of(flag, commands) == name:
            link = links.get(name_of(flag.usage))
            usage = f"[`{flag.usage}`]({link})" if link else f"`{flag.usage}`"
            rows.append([usage, flag.meaning, ", ".join(commands)])
    width = 3 if name in ("options", "shared") else 2
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row[:width]) for row in rows]
    return f"<!-- flags: {name} -->\n" + "".join(f"| {line} |\n" for line in lines)


def main(command: str, path: str, check: str = "") -> str | None:
    """Returns what is wrong."""
    flags = read_flags(command)
    old = Path(path).read_text(encoding="utf-8")
    needed = sorted({table_of(*entry) for entry in flags.items()})
    if sorted(name for name, _ in TABLE.findall(old)) != needed:
        return f"{path} needs one <!-- flags: NAME --> for each of {', '.join(needed)}"
    new = TABLE.sub(lambda found: write_table(found[1], found[2], flags), old)
    if not check:
        Path(path).write_text(new, encoding="utf-8")
    elif new != old:
        changes = difflib.unified_diff(old.splitlines(True), new.splitlines(True), path, "--help")
        return "".join(changes) + "The build target `flags` makes these changes."
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
