#!/usr/bin/env python3
"""compare_abi.py OLD NEW: compares two outputs of abidw. New functions pass, and so do new members
at the end of a struct that starts with `size`.

abidiff's own suppression for such members also hides other changes to the struct and to the
functions that take it. So the members are taken out, and abidiff sees everything else.
"""
import subprocess
import sys
import tempfile
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The library writes these and never reads them.
OUTPUTS = {"hiertopo_device"}

# Callers never see its layout, but 1.1's baseline has it.
OPAQUE = "hiertopo_machine"


def read(path: str) -> ElementTree.ElementTree:
    tree = ElementTree.parse(path)
    for struct in tree.findall(f".//class-decl[@name='{OPAQUE}']"):
        struct[:] = []
        struct.set("size-in-bits", "0")
    return tree


def member_names(struct: Element) -> list[str]:
    return [member.attrib["name"] for member in struct.findall("data-member/var-decl")]


def drop_new_members(old: Element, new: Element) -> None:
    names = member_names(old)
    if member_names(new)[:len(names)] != names:
        sys.exit(f"{old.attrib['name']} no longer starts with the members {', '.join(names)}.")
    for member in new.findall("data-member")[len(names):]:
        # An old program's `size` covers the padding, but nothing has set it.
        in_padding = int(member.attrib["layout-offset-in-bits"]) < int(old.attrib["size-in-bits"])
        if in_padding and old.attrib["name"] not in OUTPUTS:
            sys.exit(f"{old.attrib['name']} has a new member in what was padding at its end.")
        new.remove(member)
        new.set("size-in-bits", old.attrib["size-in-bits"])


def main(old_path: str, new_path: str) -> int:
    old, new = read(old_path), read(new_path)
    sized = {struct.attrib["name"]: struct for struct in old.iter("class-decl")
             if member_names(struct)[:1] == ["size"]}
    for struct in list(new.iter("class-decl")):
        if struct.attrib["name"] in sized and "size-in-bits" in struct.attrib:
            drop_new_members(sized[struct.attrib["name"]], struct)
    with tempfile.TemporaryDirectory() as folder:
        old.write(f"{folder}/old")
        new.write(f"{folder}/new")
        return subprocess.run(["abidiff", "--no-added-syms", "old", "new"], cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
