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
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from brainbench.errors import InputError
from brainbench.models.external.inputs import InputLog, is_installed, source_digest


@dataclass
class _Scope:
    """What one snapshot's code has brought into this process. No other code sees it."""

    log: InputLog
    search_path: list[str]
    modules: dict[str, ModuleType] = field(default_factory=dict)


_scopes: dict[str, _Scope] = {}  # a snapshot comes anew with each task, and its scope stays


@dataclass
class Snapshot(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """Model files, the modules beside them that they import, and the packages they all need."""

    base: Path  # the config's folder, resolved
    paths: dict[str, str] = field(default_factory=dict)  # by module name
    sources: dict[str, bytes] = field(default_factory=dict)  # by path
    packages: dict[str, str] = field(default_factory=dict)  # versions, by top-level name
    _token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def home(self) -> Path:
        """The folder of its first file, from which the files that it reads are named."""
        return next((Path(path).parent for path in self.sources), self.base)

    def add_file(self, written: Path) -> str:
        """Take in a model's file. Returns a module name that shadows no other."""
        path = (self.base / written.expanduser()).resolve()
        if not path.is_file():
            raise InputError(f"there is no file {path}.")
        # Equal files in two folders may find different things beside them.
        place = ascii(written.parent.as_posix()).encode()
        name = f"_model_{hashlib.sha256(path.read_bytes() + place).hexdigest()[:8]}"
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

    def add_from_search_path(self) -> None:
        """Take in what the code imports from folders that it has put on `sys.path` itself."""
        entries = [entry for entry in _scopes[self._token].search_path if entry not in sys.path]
        known = 0
        while entries and known < len(self.paths):
            known = len(self.paths)
            for entry, name in itertools.product(entries, self._imports()):
                self.add_import(name, Path(entry).resolve())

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
            files = sorted(
                (name, source_digest(self.sources[path])) for name, path in self.paths.items()
            )
            parts.insert(0, f"file {hashlib.sha256(repr(files).encode()).hexdigest()[:16]}")
        return ", ".join(parts)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Serve imports from this snapshot, and note the files that the code reads."""
        if self._token not in _scopes:
            _scopes[self._token] = _Scope(InputLog(self.home, set(self.sources)), sys.path[:])
        scope, usual_path = _scopes[self._token], sys.path[:]
        names = (self.paths.keys() | scope.modules.keys()) & sys.modules.keys()
        hidden = {name: sys.modules.pop(name) for name in names}
        others = set(sys.modules)
        sys.modules.update(scope.modules)
        sys.meta_path.insert(0, self)
        sys.path[:], InputLog.current = scope.search_path, scope.log
        try:
            yield
        finally:
            scope.search_path, sys.path[:], InputLog.current = sys.path[:], usual_path, None
            sys.meta_path.remove(self)
            own = [name for name in sys.modules.keys() - others if _is_users(sys.modules[name])]
            scope.modules = {name: sys.modules.pop(name) for name in own}
            sys.modules.update(hidden)

    def inputs(self) -> list[tuple[str, str]]:
        """What else the code has read in this process."""
        return _scopes[self._token].log.inputs() if self._token in _scopes else []

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(fullname, self) if fullname in self.paths else None

    def get_filename(self, fullname: str | None = None) -> str:
        return self.paths[str(fullname)]

    def get_data(self, path: str) -> bytes:
        return self.sources[path]


def _is_users(module: Any) -> bool:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
    return any(not is_installed(place) for place in places)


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
    spec = next(filter(None, (finder.find_spec(name, None) for finder in sys.meta_path)), None)
    if spec is None or not (spec.origin or name in _distributions()):
        return None
    origin = Path(spec.origin or "site-packages")
    if {"site-packages", "dist-packages"} & set(origin.parts) and name in _distributions():
        return importlib.metadata.version(_distributions()[name][0])
    files = sorted(origin.parent.rglob("*.py")) if origin.stem == "__init__" else [origin]
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()[:16]


_distributions = functools.cache(importlib.metadata.packages_distributions)
