"""A user's code as it stood when the run began.

Workers import this copy, so they need no shared disk, and an edit made during a run cannot
file new code's results under the old code's key.
"""

import ast
import functools
import hashlib
import importlib.abc
import importlib.metadata
import importlib.util
import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any


@dataclass
class Snapshot(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """Model files, the modules beside them that they import, and the packages they all need."""

    paths: dict[str, str] = field(default_factory=dict)  # by module name
    sources: dict[str, bytes] = field(default_factory=dict)  # by path
    packages: dict[str, str] = field(default_factory=dict)  # versions, by top-level name

    def add_file(self, path: Path) -> str:
        """Take in a model's file. Returns a module name that shadows no other."""
        name = f"_model_{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"
        self._add_module(name, path, path.parent)
        return name

    def add_import(self, name: str, folder: Path) -> None:
        """Take in a top-level module: its files if it lies in `folder`, else its version."""
        if name in self.paths or name in self.packages or name in sys.stdlib_module_names:
            return
        package = folder / name
        if (folder / f"{name}.py").is_file():
            self._add_module(name, folder / f"{name}.py", folder)
        elif (version := package_version(name)) and not _is_loose_package(package):
            self.packages[name] = version
        else:
            for path in sorted(package.rglob("*.py")):
                parts = path.relative_to(folder).with_suffix("").parts
                for depth in range(1, len(parts)):
                    start = folder.joinpath(*parts[:depth], "__init__.py")
                    self._add_module(".".join(parts[:depth]), start, folder)
                if path.stem != "__init__":
                    self._add_module(".".join(parts), path, folder)

    def add_from_search_path(self, entries: list[str]) -> None:
        """Take in what the code imports from `entries`, which it put on `sys.path` itself.

        An entry that gave a module leaves `sys.path`, or the next model would find that module
        as an installed one.
        """
        usual = [entry for entry in sys.path if entry not in entries]
        whole, sys.path[:] = sys.path[:], usual
        used, known = set(), 0
        try:
            while entries and known < len(self.paths):
                known = len(self.paths)
                for entry, name in itertools.product(entries, self._imports()):
                    before = len(self.paths)
                    self.add_import(name, Path(entry).resolve())
                    if len(self.paths) > before:
                        used.add(entry)
        finally:
            sys.path[:] = [entry for entry in whole if entry not in used]

    def _imports(self) -> list[str]:
        return [
            name
            for path, source in self.sources.items()
            for name in _imported_names(source, Path(path))
        ]

    def _add_module(self, name: str, path: Path, folder: Path) -> None:
        if name in self.paths:
            return
        source = path.read_bytes() if path.is_file() else b""  # a package may lack __init__.py
        self.paths[name], self.sources[str(path)] = str(path), source
        for imported in _imported_names(source, path):
            self.add_import(imported, folder)

    @property
    def version(self) -> str:
        parts = [f"{name} {version}" for name, version in sorted(self.packages.items())]
        if self.paths:
            files = sorted((name, self.sources[path]) for name, path in self.paths.items())
            parts.insert(0, f"file {hashlib.sha256(repr(files).encode()).hexdigest()[:16]}")
        return ", ".join(parts)

    def activate(self) -> None:
        """Serve imports from this snapshot, in place of any other."""
        for finder in [each for each in sys.meta_path if isinstance(each, Snapshot)]:
            if finder == self:
                return
            sys.meta_path.remove(finder)
            for name in finder.paths:
                sys.modules.pop(name, None)
        for name in self.paths:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(fullname, self) if fullname in self.paths else None

    def get_filename(self, fullname: str | None = None) -> str:
        return self.paths[str(fullname)]

    def get_data(self, path: str) -> bytes:
        return self.sources[path]


def _is_loose_package(folder: Path) -> bool:
    """A package that lies beside the model. brainbench's own checkout does not count."""
    return (folder / "__init__.py").is_file() and folder.name != "brainbench"


def _imported_names(source: bytes, path: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source, str(path))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def package_version(name: str) -> str | None:
    """An installed package's version, or a hash of one that is being worked on in place."""
    finders = (finder for finder in sys.meta_path if not isinstance(finder, Snapshot))
    spec = next(filter(None, (finder.find_spec(name, None) for finder in finders)), None)
    if spec is None or not (spec.origin or name in _distributions()):
        return None
    origin = Path(spec.origin or "site-packages")
    if {"site-packages", "dist-packages"} & set(origin.parts) and name in _distributions():
        return importlib.metadata.version(_distributions()[name][0])
    files = sorted(origin.parent.rglob("*.py")) if origin.stem == "__init__" else [origin]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]


_distributions = functools.cache(importlib.metadata.packages_distributions)
