#!/usr/bin/env python3
"""Shows that dependencies.py rejects each kind of violation, and accepts what is allowed."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from dependencies import check_direction
from import_cycles import find_cycles

# Module `a` imports from module `b`. The tests vary what `b` contains.
CRATE = {"lib.rs": "mod a; mod b; pub use a::A;", "a.rs": "use crate::b::B; pub struct A;"}


def write_files(directory: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
        Path(directory, name).write_text(text)


def count_cycles(files: dict[str, str]) -> int:
    with tempfile.TemporaryDirectory() as directory:
        write_files(directory, CRATE | files)
        return len(list(find_cycles(Path(directory, "lib.rs"))))


def is_allowed(
    name: str, dependency: str, kind: str | None = None, is_published: bool = True
) -> bool:
    dependencies = [{"name": dependency, "kind": kind}]
    package = {"name": name, "publish": None if is_published else [], "dependencies": dependencies}
    return not list(check_direction(package, {"archeck-base", "archeck-scenario"}))


class DependencyTests(unittest.TestCase):
    def test_direction(self) -> None:
        self.assertTrue(is_allowed("archeck-scenario", "archeck-base"))
        self.assertFalse(is_allowed("archeck-base", "archeck-scenario"))
        self.assertTrue(is_allowed("archeck-base", "archeck-scenario", kind="dev"))
        self.assertTrue(is_allowed("archeck", "archeck-scenario"))

    def test_published_crate_needs_an_entry(self) -> None:
        self.assertFalse(is_allowed("archeck-new", "rand"))
        self.assertTrue(is_allowed("archeck-new", "shuttle", is_published=False))

    def test_only_the_engine_uses_shuttle(self) -> None:
        self.assertTrue(is_allowed("archeck-engine", "shuttle"))
        self.assertFalse(is_allowed("archeck", "shuttle"))
        self.assertFalse(is_allowed("archeck-objc", "shuttle-engine"))

    def test_each_form_of_import_is_an_edge(self) -> None:
        for text in [
            "use crate::a::A;",
            "use super::{a::{self, A as C}};",
            "use crate::A;",
            "pub use crate::A;",
            "fn f() { crate::A::new() }",
            "use super::*; fn f(_: A) {}",
            "mod inner { use super::super::A; }",
            "#[cfg(not(test))] use crate::A;",
            "#[cfg(test)] mod tests {} const Q: char = '\"'; use crate::A; const R: char = '\"';",
        ]:
            with self.subTest(text):
                self.assertEqual(count_cycles({"b.rs": f"pub struct B; {text}"}), 1)

    def test_comments_strings_and_tests_are_not_edges(self) -> None:
        for text in [
            "/// See [`crate::A`].",
            'const TEXT: &str = r#"" crate::A"#;',
            "#[cfg(test)] mod tests { use crate::A; }",
            "pub(in crate::a) fn f() {}",
        ]:
            with self.subTest(text):
                self.assertEqual(count_cycles({"b.rs": f"pub struct B; {text}"}), 0)

    def test_glob_reexport_is_resolved(self) -> None:
        files = {"lib.rs": "mod a; mod b; pub use a::*;", "b.rs": "use crate::A;"}
        self.assertEqual(count_cycles(files), 1)

    def test_nested_modules(self) -> None:
        files = {"b/mod.rs": "mod c; mod d; pub use c::B;", "b/c.rs": "use super::d::D;"}
        self.assertEqual(count_cycles(files | {"b/d.rs": ""}), 0)
        self.assertEqual(count_cycles(files | {"b/d.rs": "use super::B;"}), 1)
        self.assertEqual(count_cycles(files | {"b/d.rs": "use crate::A;"}), 1)

    def test_parent_and_child_are_one_unit(self) -> None:
        files = {"b.rs": "mod c; pub struct B(c::C);", "b/c.rs": "use super::B;"}
        self.assertEqual(count_cycles(files), 0)

    def test_exit_status(self) -> None:
        manifest = 'package = { name = "archeck-base", edition = "2024" }\nlib.path = "lib.rs"'
        script = Path(__file__).with_name("dependencies.py")
        for text, status in [("", 0), ("use crate::A;", 1)]:
            with tempfile.TemporaryDirectory() as directory:
                write_files(directory, CRATE | {"Cargo.toml": manifest, "b.rs": text})
                command = [sys.executable, str(script), f"{directory}/Cargo.toml"]
                result = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertEqual("import cycle" in result.stderr, status == 1)


if __name__ == "__main__":
    unittest.main()
