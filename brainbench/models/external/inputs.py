"""The files that a user's code really reads while it runs: modules, settings, weights.

They cannot be known before it runs, so they are stored with its results, which are reused only
while each file is as it was.
"""

import hashlib
import importlib.util
import os
import re
import sys
import sysconfig
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar

from brainbench.files import cache_folder

_SEARCH_PATH = "$PYTHONPATH"  # it decides which module a name stands for
_FROM_CWD = "cwd:"
_BRAINBENCH = str(Path(__file__).parents[2])
_SYSTEM = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
    _BRAINBENCH,
    "/proc",
    "/sys",
    "/dev",
)


def is_installed(path: str) -> bool:
    """Whether it belongs to Python, to a package that has a version, or to the system."""
    if "site-packages" in path or "dist-packages" in path:
        return True
    return path.startswith(tuple(f"{folder}{os.sep}" for folder in _SYSTEM))


def source_digest(source: bytes) -> str:
    """A hash of code, and of the environment variables that it names."""
    values = []
    if b"environ" in source or b"getenv" in source:
        words = sorted({word.decode() for word in re.findall(rb"""['"](\w+)['"]""", source)})
        names = (word for word in words if "_THREAD" not in word)  # workers set those
        values = [(name, os.environ[name]) for name in names if name in os.environ]
    return hashlib.sha256(source + repr(values).encode()).hexdigest()[:16]


def input_digest(name: str, base: Path) -> str:
    """As it is now. A file that is not there has the empty digest."""
    if name == _SEARCH_PATH:
        return source_digest(os.fsencode(os.environ.get("PYTHONPATH", "")))
    path = Path(name.removeprefix(_FROM_CWD)) if name.startswith(_FROM_CWD) else base / name
    with suppress(OSError):
        if path.suffix == ".py":
            return source_digest(path.read_bytes())
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return ""


class InputLog:
    """While it is `current`, it hears of every file that Python opens."""

    current: ClassVar["InputLog | None"] = None

    def __init__(self, base: Path, known: set[str]) -> None:
        self._base = base
        self._seen = known
        self._digests: dict[str, str] = {}

    def opened(self, path: str, flags: int) -> None:
        if path in self._seen:
            return
        self._seen.add(path)  # first, since hashing it opens it again
        if flags & (os.O_WRONLY | os.O_CREAT) or path.startswith(str(cache_folder())):
            return
        if "__pycache__" in path:
            with suppress(ValueError):
                self.opened(importlib.util.source_from_cache(path), flags)
            return
        name = _relative(path, self._base) if Path(path).is_absolute() else _FROM_CWD + path
        InputLog.current = None
        try:
            for each in (name, _SEARCH_PATH) if path.endswith(".py") else (name,):
                self._digests.setdefault(each, input_digest(each, self._base))
        finally:
            InputLog.current = self

    def inputs(self) -> list[tuple[str, str]]:
        """Names and digests. A file that has gone since was the model's own temporary one."""
        return [
            (name, digest)
            for name, digest in self._digests.items()
            if not digest or name.startswith(("$", _FROM_CWD)) or (self._base / name).exists()
        ]


def _relative(path: str, base: Path) -> str:
    """So that a copy of a project is judged by its own files."""
    try:
        return os.path.relpath(path, base)
    except ValueError:  # another drive
        return path


def _is_importing_a_library(caller: FrameType) -> bool:
    """What a library reads then is no input: it is read only if nothing has imported it before."""
    for frame, _ in traceback.walk_stack(caller):
        if frame.f_code.co_filename.startswith(_BRAINBENCH + os.sep):
            break
        if frame.f_code.co_name == "<module>":
            return is_installed(frame.f_code.co_filename)
    return False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (log := InputLog.current) and not isinstance(arguments[0], int):
        path = os.fsdecode(arguments[0])
        if not is_installed(path) and not _is_importing_a_library(sys._getframe(1)):
            log.opened(path, arguments[2])


sys.addaudithook(_audit)
