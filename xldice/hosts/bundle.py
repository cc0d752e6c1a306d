"""The part of the package that travels to Pyodide: whatever a host's one module there imports."""

import ast
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from xldice.hosts.zips import Files


def files(package: Traversable, module: str) -> Files:
    """The files that a module such as "hosts/lite/cells.py" needs, by paths that start with "xldice/".

    A subpackage travels whole, with its data, once any of it is imported.
    """
    found = {name: package.joinpath(name).read_bytes() for name in ("__init__.py", module)}
    # Empty, since the real ones import what builds the bundle.
    found |= {f"{folder}/__init__.py": b"" for folder in PurePosixPath(module).parents[:-1]}
    waiting = {entry.name.removesuffix(".py"): entry for entry in package.iterdir() if entry.name != "hosts"}
    unread = list(found)
    while unread:
        path = unread.pop()
        for part in _imported(found[path]) if path.endswith(".py") else ():
            if part in waiting:
                added = dict(_contents(waiting.pop(part)))
                found |= added
                unread += added
    return {f"xldice/{path}": data for path, data in found.items()}


def _imported(source: bytes) -> Iterator[str]:
    """The top-level parts of xldice that a module imports, inside its functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, *parts = f"{origin}{alias.name}".split(".")
                yield from parts[:1] if top == "xldice" else ()


def _contents(entry: Traversable) -> Iterator[tuple[str, bytes]]:
    if entry.is_file():
        yield entry.name, entry.read_bytes()
        return
    for child in entry.iterdir():
        if not child.name.startswith((".", "__pycache__")):
            yield from ((f"{entry.name}/{path}", data) for path, data in _contents(child))
