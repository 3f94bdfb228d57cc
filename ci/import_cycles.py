"""Finds import cycles between the modules of one Rust crate, from its tokens.

The nodes of a graph are sibling modules, each with its descendants. A path is an edge to the module
that defines what it names, through any re-exports. Comments, `#[cfg(test)]` items and method calls
are not edges. Neither are paths between a module and its own descendants, which are one unit.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/
    |[bc]?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'
    |\w+|::|\S""",
    re.DOTALL | re.VERBOSE,
)
BRACKET_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
ITEM_KEYWORDS = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}
TEST_ATTRIBUTE = re.compile(r"cfg\((test\)|all\((\w+,)*test[,)])")

RustPath = tuple[str, ...]


@dataclass(eq=False)
class Module:
    file: Path
    # Starts with `crate`.
    path: RustPath
    parent: Module | None
    children: dict[str, Module] = field(default_factory=dict)
    items: set[str] = field(default_factory=set)
    imports: dict[str, RustPath] = field(default_factory=dict)
    globs: list[RustPath] = field(default_factory=list)
    mentions: list[RustPath] = field(default_factory=list)

    def walk(self) -> Iterator[Module]:
        yield self
        for child in self.children.values():
            yield from child.walk()


def read_tokens(file: Path) -> deque[str]:
    tokens = (match[0] for match in TOKEN.finditer(file.read_text(encoding="utf-8")))
    return deque(token for token in tokens if not token.startswith(("//", "/*")))


def take_until(tokens: deque[str], ends: str) -> list[str]:
    """Removes tokens up to and including the first of `ends` that leaves no bracket open."""
    taken, depth = [], 0
    while tokens and depth + BRACKET_DEPTHS.get(tokens[0], 0) >= 0:
        taken.append(tokens.popleft())
        depth += BRACKET_DEPTHS.get(taken[-1], 0)
        if depth == 0 and taken[-1] in ends:
            break
    return taken


def parse_use(tokens: deque[str], path: RustPath = ()) -> Iterator[tuple[str, RustPath]]:
    """Yields the name that each leaf of a use tree binds, or `*`, with the leaf's path."""
    while tokens[0] not in (",", "}", ";"):
        token = tokens.popleft()
        if token == "{":
            while tokens[0] != "}":
                yield from parse_use(tokens, path)
                if tokens[0] == ",":
                    tokens.popleft()
            tokens.popleft()
            return
        if token in ("as", "*"):
            yield (tokens.popleft() if token == "as" else token), path
            return
        if token not in ("::", "$") and not (token == "self" and path):
            path += (token,)
    yield path[-1], path


def parse_module(module: Module, tokens: deque[str], directory: Path) -> Module:
    """Fills in `module` from `tokens`. The files of its children are in `directory`."""
    previous, depth, path_attribute = "", 0, None
    while tokens:
        token = tokens.popleft()
        depth += BRACKET_DEPTHS.get(token, 0)
        following = tokens[0] if tokens else ""
        if token == "#" and following == "[":
            attribute = "".join(take_until(tokens, "]")[1:-1])
            if TEST_ATTRIBUTE.match(attribute):
                take_until(tokens, ";}")
            elif attribute.startswith("path="):
                path_attribute = module.file.parent / attribute.split('"')[1]
        elif token == "pub" and following == "(":
            take_until(tokens, ")")
        elif token == "mod":
            name = tokens.popleft()
            module.children[name] = parse_child(module, name, tokens, directory, path_attribute)
            path_attribute = None
        elif token == "use" and following != "<":
            for name, path in parse_use(tokens):
                module.mentions.append(path)
                if name == "*":
                    module.globs.append(path)
                else:
                    module.imports[name] = path
        elif token in ITEM_KEYWORDS:
            if depth == 0 or token != "fn":
                module.items.add(following)
        elif token.isidentifier() and previous not in (".", "::", *ITEM_KEYWORDS):
            path = (token,)
            while len(tokens) > 1 and tokens[0] == "::" and tokens[1].isidentifier():
                tokens.popleft()
                path += (tokens.popleft(),)
            # Any other single name may be a local variable or a field.
            if len(path) > 1 or token[0].isupper() or following == "(":
                module.mentions.append(path)
        previous = token
    return module


def parse_child(
    parent: Module, name: str, tokens: deque[str], directory: Path, file: Path | None
) -> Module:
    """Parses what follows `mod name`. `file` is the value of its `#[path]`, if it has one."""
    body, path = take_until(tokens, ";}"), (*parent.path, name)
    if body != [";"]:
        return parse_module(Module(parent.file, path, parent), deque(body[1:-1]), directory / name)
    if file is not None:
        return parse_module(Module(file, path, parent), read_tokens(file), file.parent)
    file = directory / f"{name}.rs"
    file = file if file.exists() else directory / name / "mod.rs"
    return parse_module(Module(file, path, parent), read_tokens(file), directory / name)


# A module, and whether a path names the module itself and not an item in it.
Resolution = tuple[Module, bool]
# The lookups in progress, which end the recursion through circular imports.
Lookups = frozenset[tuple[Module, str]]


def resolve_path(module: Module, path: RustPath, lookups: Lookups) -> Resolution | None:
    """Resolves `path` as written in `module`. Returns `None` if it is outside the crate."""
    for index, name in enumerate(path):
        if name == "crate":
            while module.parent:
                module = module.parent
        elif name == "super" and module.parent:
            module = module.parent
        elif name != "self":
            found = resolve_name(module, name, index == len(path) - 1, lookups)
            if found is None and index > 0 and name not in module.imports:
                # A macro defines it.
                return module, False
            if found is None or not found[1]:
                return found
            module = found[0]
    return module, True


def resolve_name(module: Module, name: str, is_last: bool, lookups: Lookups) -> Resolution | None:
    # A function and a module can share a name, and only a module is followed by `::`.
    if name in module.children and not (is_last and name in module.imports):
        return module.children[name], True
    if (module, name) in lookups:
        return None
    lookups |= {(module, name)}
    if name in module.imports:
        return resolve_path(module, module.imports[name], lookups)
    if name in module.items:
        return module, False
    for glob in module.globs:
        source = resolve_path(module, glob, lookups)
        if source and source[1] and (found := resolve_name(source[0], name, is_last, lookups)):
            return found
    return None


# For each node, its successors, each with a description of one import that makes the edge.
Graph = dict[RustPath, dict[RustPath, str]]


def build_graphs(root: Module) -> list[Graph]:
    graphs: dict[RustPath, Graph] = {}
    for module in root.walk():
        for path in dict.fromkeys(module.mentions):
            found = resolve_path(module, path, frozenset())
            if found is None:
                continue
            source, target = module.path, found[0].path
            shared = max(n for n in range(1, len(source) + 1) if source[:n] == target[:n])
            if shared in (len(source), len(target)):
                continue
            edges = graphs.setdefault(source[:shared], {}).setdefault(source[: shared + 1], {})
            edges.setdefault(target[: shared + 1], f"{module.file} uses {'::'.join(path)}")
    return list(graphs.values())


def find_shortest_cycle(graph: Graph, start: RustPath) -> list[RustPath]:
    """Returns the nodes of a shortest cycle through `start`, or nothing if there is none."""
    queue, visited = deque([[start]]), set()
    while queue:
        nodes = queue.popleft()
        for successor in graph.get(nodes[-1], {}):
            if successor == start:
                return nodes
            if successor not in visited:
                visited.add(successor)
                queue.append([*nodes, successor])
    return []


def find_cycles(root_file: Path) -> Iterator[str]:
    """Describes a shortest cycle through each module that is in one, with a line for each edge."""
    root = Module(root_file, ("crate",), None)
    for graph in build_graphs(parse_module(root, read_tokens(root_file), root_file.parent)):
        cycles = (find_shortest_cycle(graph, node) for node in graph)
        for cycle in {frozenset(cycle): cycle for cycle in cycles if cycle}.values():
            edges = zip(cycle, [*cycle[1:], cycle[0]], strict=True)
            yield "\n".join(f"  {'::'.join(a)} -> {'::'.join(b)}: {graph[a][b]}" for a, b in edges)
