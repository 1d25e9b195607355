#!/usr/bin/env python3
"""write_man.py PAGE VERSION OUTPUT: makes the man page of the manual's page on the command.

Of Markdown it knows headings, paragraphs, tables, links and code.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

HEAD = """.TH HIERTOPO 1 "" "libhiertopo {version}" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
hiertopo \\- record, plan and inspect where the ranks of a job run
.SH DESCRIPTION
"""
TAIL = """.SH SEE ALSO
.BR lstopo (1),
.BR mpiexec (1),
.BR srun (1),
and the pages under docs/ in the source of libhiertopo, which the text names in brackets.
"""
BLOCK = re.compile(r"```\w*\n(.*?)```|(\S.*?)(?:\n\n|\Z)", re.DOTALL)


def literal(text: str) -> str:
    """Roff would act on a line that starts with a dot, and prettify quotes and hyphens."""
    for plain, roff in (("\\", "\\e"), ("-", "\\-"), ("'", "\\(aq"), ("^", "\\(ha")):
        text = text.replace(plain, roff)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def prose(text: str) -> str:
    text = re.sub(r"\]\(#[\w-]*\)", "]()", text)
    text = re.sub(r"\[((?:`[^`]*`|[^]`])*)\]\(([\w.-]*)[^)]*\)",
                  lambda link: f"{link[1]} [{link[2]}]" if link[2] else link[1], text)
    return re.sub(r"`([^`]*)`", r"\\fB\1\\fR", literal(text))


def table(lines: list[str]) -> str:
    """A row's first cell is its tag. From the third on, each comes after its column's title."""
    titles, _, *rows = ([cell.strip().replace("\\|", "|")
                         for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines)
    return "\n".join(
        f".TP\n{prose(tag)}\n{prose(text)}"
        + "".join(f"\n({title}: {prose(cell)})" for title, cell in zip(titles[2:], others))
        for tag, text, *others in rows)


def convert(code: str, text: str) -> str:
    if code:
        return f".PP\n.RS\n.EX\n{literal(code)}.EE\n.RE"
    if text.startswith("#"):
        level, title = text.split(" ", 1)
        return f"{'.SH' if level == '##' else '.SS'} {literal(title.replace('`', '').upper())}"
    return table(text.splitlines()) if text.startswith("|") else ".PP\n" + prose(text.strip())


def main(page: str, version: str, output: str) -> None:
    text = re.sub(r"^(# |<!--).*\n", "", Path(page).read_text(encoding="utf-8"), flags=re.MULTILINE)
    body = "".join(convert(*block) + "\n" for block in BLOCK.findall(text))
    Path(output).write_text(HEAD.format(version=version) + body + TAIL, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
