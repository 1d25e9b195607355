"""Spack loads recipes with the system's Python, which may be as old as 3.6."""

import ast
import runpy
import sys
import unittest
from pathlib import Path
from unittest import mock

RECIPE = next(Path(__file__).resolve().parents[2].glob("packaging/spack/**/package.py"))


class Recipe(unittest.TestCase):
    def test_it_uses_nothing_newer_than_python_3_6(self):
        for node in ast.walk(ast.parse(RECIPE.read_text(), feature_version=(3, 6))):
            # The grammar allows these, but 3.6 fails when it comes to them.
            if isinstance(node, ast.ImportFrom):
                self.assertNotEqual(node.module, "__future__")
            if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
                self.assertNotIn(node.value.id, ["dict", "list", "set", "tuple", "type"])
            if isinstance(node, ast.BinOp):
                self.assertNotIsInstance(node.op, ast.BitOr)

    def test_variants_become_build_options(self):
        spack = mock.Mock(MesonPackage=object)
        names = ["spack.package", "spack_repo.builtin.build_systems.meson"]
        with mock.patch.dict(sys.modules, dict.fromkeys(names, spack)):
            package = runpy.run_path(str(RECIPE))["Hiertopo"]()
        package.spec = mock.Mock(satisfies=lambda variant: False)
        self.assertIn("-Dmpi=none", package.meson_args())
        package.spec = mock.Mock(satisfies=lambda variant: variant in ("+mpi", "+scotch"))
        self.assertLessEqual({"-Dmpi=wrapper", "-Dscotch=enabled", "-Dpython=disabled"},
                             set(package.meson_args()))


if __name__ == "__main__":
    unittest.main()
