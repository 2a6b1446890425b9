"""Decides which scanned file or folder an import names."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from guard_core.code_scan import ir

_INDEX_FILES = {ir.PYTHON: "__init__", ir.JAVASCRIPT: "index"}
_SCRIPT_ENDINGS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_ROOT_ALIASES = ("@/", "~/")


class Location(NamedTuple):
    """A scanned file without its ending, or a folder."""

    language: str
    path: str


class ImportIndex:
    def __init__(self, modules: list[ir.Module], package: str) -> None:
        """`package` is the import path of the scanned folder, if it is itself a Python package."""
        self._package = package
        self._resolved: dict[tuple[ir.Module, str], Location | None] = {}
        self.locations = {module: self._locate(module) for module in modules}
        self.modules = {location: module for module, location in self.locations.items()}
        self._folders = {
            Location(location.language, folder)
            for location in self.modules
            for folder in _ancestors(location.path)
        }
        self._names = {name for location in self.modules for name in location.path.split("/")}
        self._packages = {
            location.path
            for module, location in self.locations.items()
            if module.path.endswith("__init__.py")
        }
        self._top_packages: dict[str, str] = {}
        for path in sorted(self._packages):
            if posixpath.dirname(path) not in self._packages:
                self._top_packages.setdefault(posixpath.basename(path), posixpath.dirname(path))

    def _file(self, module: ir.Module) -> str:
        return posixpath.join(self._package, module.path) if module.language == ir.PYTHON else module.path

    def _locate(self, module: ir.Module) -> Location:
        path = posixpath.splitext(self._file(module))[0]
        folder, name = posixpath.split(path)
        return Location(module.language, folder if name == _INDEX_FILES[module.language] else path)

    def child(self, parent: Location, name: str) -> Location | None:
        if name.isidentifier() and name not in self._names:
            return None
        location = Location(parent.language, posixpath.normpath(posixpath.join(parent.path, name)))
        if location.path == ".":
            location = location._replace(path="")
        return location if location in self.modules or location in self._folders else None

    def resolve(self, importer: ir.Module, name: str) -> Location | None:
        key = (importer, name)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(importer, name)
        return self._resolved[key]

    def _resolve(self, importer: ir.Module, name: str) -> Location | None:
        if importer.language == ir.PYTHON and not name.startswith("."):
            return self._absolute(importer, name) if name.partition("/")[0] in self._names else None
        folder = Location(importer.language, posixpath.dirname(self._file(importer)))
        if importer.language == ir.PYTHON:
            return self.child(folder, name)
        if name.endswith(_SCRIPT_ENDINGS):
            name = posixpath.splitext(name)[0]
        name = name.removesuffix("/index")
        if name.startswith(_ROOT_ALIASES):
            roots = (Location(ir.JAVASCRIPT, root) for root in _ancestors(importer.path))
            options = (self.child(root, prefix + name[2:]) for root in roots for prefix in ("", "src/"))
            return next(filter(None, options), None)
        return self.child(folder, name) if name.startswith(".") else None

    def _absolute(self, importer: ir.Module, name: str) -> Location | None:
        roots = [root for root in _ancestors(self._file(importer)) if root not in self._packages]
        top = name.partition("/")[0]
        if top in self._top_packages:
            roots.append(self._top_packages[top])
        for root in roots:
            found = self.child(Location(ir.PYTHON, root), name)
            # providers/openai.py imports the real package, not itself, and a bare folder hides no package.
            if found and self.modules.get(found) is not importer and (found in self.modules or "/" in name):
                return found
        return None

    def dotted_names(self, module: ir.Module) -> list[str]:
        """The names by which rules may know a scanned module: from its package, and from the top."""
        path = self.locations[module].path
        root = next((root for root in _ancestors(path) if root not in self._packages), "")
        return list(dict.fromkeys(name.replace("/", ".") for name in (path[len(root) :].lstrip("/"), path)))


def external_name(importer: ir.Module, node: ir.Imported) -> str:
    """The dotted name by which rules know an import from outside the scanned code."""
    name = (
        node.module.replace("/", ".") if importer.language == ir.PYTHON else node.module.removeprefix("node:")
    )
    return name if node.member in ("", "default", "*") else f"{name}.{node.member}"


def _ancestors(path: str) -> list[str]:
    """The folders above `path`, nearest first, down to the scanned folder ("")."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, -1, -1)]
