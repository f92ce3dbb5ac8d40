"""Fails if files of the given crates import each other in a circle. Usage: imports.py CRATE..."""
import re
import sys
from pathlib import Path


def paths(tree, prefix=()):
    """The paths of a `use` tree."""
    head, _, rest = tree.partition("{")
    prefix += tuple(part for part in head.split(" as ")[0].strip().split("::") if part)
    if not rest:
        yield prefix
        return
    depth, start = 0, 0
    for index, character in enumerate(rest):
        if depth == 0 and character in ",}":
            if rest[start:index].strip():
                yield from paths(rest[start:index], prefix)
            start = index + 1
        depth += (character == "{") - (character == "}")


def imports(crate):
    """For each module, the modules that define what it imports."""
    files = {}
    for file in Path(crate, "src").rglob("*.rs"):
        parts = file.relative_to(Path(crate, "src")).with_suffix("").parts
        code = re.sub(r"//.*", "", file.read_text().split("#[cfg(test)]")[0])
        files[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = code

    def absolute(module, path):
        if path[0] == "crate":
            return path[1:]
        while path[0] == "super":
            module, path = module[:-1], path[1:]
            if path[0] != "super":
                return module + path
        path = path[1:] if path[0] == "self" else path
        return module + path if module + path[:1] in files else None

    def uses(module, pattern):
        trees = re.findall(pattern + r"use ([^;]+);", files[module], re.M)
        found = (absolute(module, path) for tree in trees for path in paths(" ".join(tree.split())))
        return [path for path in found if path]

    def home(path):
        module = max((path[:end] for end in range(len(path) + 1) if path[:end] in files), key=len)
        name = path[len(module):][:1]
        again = [own for own in uses(module, r"^pub\S* ") if own[-1:] == name and own != path]
        return home(again[0]) if again else module

    def inline(module):
        return [tuple(path.split("::")) for path in re.findall(r"(?<!use )\bcrate::([\w:]+\w)", files[module])]

    return {module: {home(path) for path in uses(module, r"^\s*") + inline(module)} - {module} for module in files}


def circle(graph):
    """Some modules that are in a circle, or that lead to one."""
    while leaves := {node for node, edges in graph.items() if not edges}:
        graph = {node: edges - leaves for node, edges in graph.items() if node not in leaves}
    if not graph:
        return []
    walk = [min(graph)]
    while walk.count(walk[-1]) < 2:
        walk.append(min(graph[walk[-1]]))
    return walk[walk.index(walk[-1]):]


for crate in sys.argv[1:]:
    by_file = imports(crate)
    by_folder = {}
    for module, edges in by_file.items():
        by_folder.setdefault(module[:1], set()).update({edge[:1] for edge in edges} - {module[:1]})
    for graph in (by_file, by_folder):
        if found := circle(graph):
            sys.exit(f"{crate}: " + " -> ".join("::".join(module) or "lib" for module in found))
