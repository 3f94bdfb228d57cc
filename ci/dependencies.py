#!/usr/bin/env python3
"""Checks the direction of the dependencies between crates, and that no crate has an import cycle.

Usage: ci/dependencies.py [MANIFEST]
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from import_cycles import find_cycles

# The workspace crates that each published crate may have as normal dependencies, without the
# prefix `archeck-`. `None` allows all. An unpublished crate may depend on anything.
ALLOWED_DEPENDENCIES: dict[str, str | None] = {
    "archeck-base": "",
    "archeck-runtime": "",
    "archeck-reference": "",
    "archeck-abi": "runtime",
    "archeck-scenario": "base",
    "archeck-engine": "base reference",
    "archeck-objc": "base engine reference runtime",
    "archeck-arc": "base engine objc reference runtime scenario",
    "archeck-ir": "",
    "archeck-llvm": "base engine ir objc reference runtime",
    "archeck-frameworks": "base llvm objc reference runtime",
    "archeck-source": "base frameworks ir llvm objc",
    "archeck-report": "base engine objc reference runtime",
    "archeck-foreign": "arc base engine objc reference runtime",
    "archeck-checker": "arc base engine objc reference report runtime scenario source",
    "archeck": None,
}
# The only published crate that may depend on shuttle.
SHUTTLE_USER = "archeck-engine"
# The kinds of Cargo target whose modules are checked. Tests, examples and benchmarks are not.
CHECKED_KINDS = {"bin", "lib", "rlib", "dylib", "cdylib", "staticlib", "proc-macro"}

Package = dict[str, Any]


def check_direction(package: Package, members: set[str]) -> Iterator[str]:
    """Yields an error for each normal dependency that `package` may not have."""
    name = package["name"]
    if package["publish"] == []:
        return
    if name not in ALLOWED_DEPENDENCIES:
        yield f"{name} is published, but is not in ALLOWED_DEPENDENCIES"
        return
    allowed = ALLOWED_DEPENDENCIES[name]
    for dependency in sorted({it["name"] for it in package["dependencies"] if it["kind"] is None}):
        if dependency in members:
            is_allowed = allowed is None or dependency.removeprefix("archeck-") in allowed.split()
        else:
            is_allowed = name == SHUTTLE_USER or not re.match("shuttle(-|$)", dependency)
        if not is_allowed:
            yield f"{name} may not depend on {dependency}"


def check_workspace(manifest: Path) -> Iterator[str]:
    """Yields the errors of every member of the workspace that `manifest` defines."""
    command = ["cargo", "metadata", "--no-deps", "--format-version=1", "--manifest-path"]
    packages = json.loads(subprocess.check_output([*command, str(manifest)]))["packages"]
    members = {package["name"] for package in packages}
    for package in packages:
        yield from check_direction(package, members)
        for target in package["targets"]:
            if CHECKED_KINDS.intersection(target["kind"]):
                for cycle in find_cycles(Path(target["src_path"])):
                    yield f"{package['name']} has an import cycle:\n{cycle}"


def main() -> int:
    manifest = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "Cargo.toml"
    errors = list(check_workspace(manifest))
    for error in errors:
        print(f"error: {error}", file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
