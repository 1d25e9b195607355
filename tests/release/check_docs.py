#!/usr/bin/env python3
"""Check that the manual stays short, that its C code stands word for word in an example, and that
its links hold, as do the names of its pages in the sources."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
MOST_PAGES = 16  # under docs/
MOST_WORDS = 28_000  # of those and the README, as `wc -w` counts them
SOURCES = ("bindings", "examples", "include", "lib", "packaging", "tests", "tools")

SNIPPET = re.compile(r"(?:<!-- from (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
PAGE_NAME = re.compile(r"\bdocs/[\w/-]+\.md")


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def words(text: str) -> str:
    return " ".join(text.split())


def anchors(page: Path) -> list[str]:
    headings = HEADING.findall(SNIPPET.sub("", read(page)))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def page_faults(page: Path) -> Iterator[str]:
    text = read(page)
    for source, language, code in SNIPPET.findall(text):
        if source and words(code) not in words(read(ROOT / source)):
            yield f"this code is not in {source}: {words(code)[:60]}"
        elif not source and language == "c":
            yield f"this code names no example: {words(code)[:60]}"
    for name, anchor in LINK.findall(SNIPPET.sub("", text)):
        target = page.parent / name if name else page
        if not target.exists():
            yield f"the link to {name} is broken"
        elif anchor and anchor not in anchors(target):
            yield f"{target.name} has no heading #{anchor}"


def manual_faults(pages: list[Path]) -> Iterator[str]:
    count = sum(len(read(page).split()) for page in [README, *pages])
    if len(pages) > MOST_PAGES:
        yield f"the manual has {len(pages)} pages, but may have {MOST_PAGES}"
    if count > MOST_WORDS:
        yield f"the manual has {count} words, but may have {MOST_WORDS}"
    listed = {ROOT / name for name, _ in LINK.findall(read(README))}
    for page in pages:
        if page not in listed:
            yield f"README.md does not link to {page.relative_to(ROOT)}"


def source_faults() -> Iterator[str]:
    files = [path for folder in SOURCES for path in sorted((ROOT / folder).rglob("*"))
             if path.is_file() and path.suffix != ".pyc"]
    for path in [ROOT / "pyproject.toml", *files]:
        for name in PAGE_NAME.findall(read(path)):
            if not (ROOT / name).exists():
                yield f"{path.relative_to(ROOT)}: there is no page {name}"


def main() -> int:
    pages = sorted((ROOT / "docs").rglob("*.md"))
    found = [f"{page.relative_to(ROOT)}: {fault}"
             for page in [README, ROOT / "CHANGELOG.md", *pages] for fault in page_faults(page)]
    found += [*manual_faults(pages), *source_faults()]
    print("\n".join(found) or f"{len(pages)} pages are sound")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
