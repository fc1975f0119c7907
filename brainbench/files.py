"""Where brainbench keeps its files, and how it reads and writes them."""

import math
import os
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from brainbench.errors import InputError


def cache_folder() -> Path:
    """Home of downloads and compiled kernels. Anything in it can be made again."""
    if moved := os.environ.get("BRAINBENCH_CACHE"):
        return Path(moved).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "brainbench"


def shipped_folder() -> Path:
    """The parent of `configs/` and `datasets/`: inside a wheel, or the checkout itself."""
    package = Path(__file__).parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent


def file_name(name: str) -> str:
    """Percent-encode what could leave the folder, and keep within file systems' limits."""
    safe = quote(name, safe=" ()=,+")
    safe = f"%2E{safe[1:]}" if safe.startswith(".") else safe
    return safe if len(safe) <= 200 else f"{safe[:180]}-{zlib.crc32(name.encode()):08x}"


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A file name for each, distinct even where case is ignored, as on Windows and macOS."""
    files = {name: file_name(name) for name in names}
    alike = Counter(file.lower() for file in files.values())
    for name, file in files.items():
        if alike[file.lower()] > 1 and name != name.lower():
            files[name] = f"{file}@{zlib.crc32(name.encode()):08x}"  # no other name keeps its @
    return files


def decode(raw: bytes, where: str) -> str:
    """The text of a user's file."""
    from charset_normalizer import from_bytes

    # Left to judge how natural the text looks, the library misreads tables of numbers and short
    # Latin-1 files. So it gets three encodings and no say: the first that decodes is right.
    encodings = ["utf_8", "utf_16", "cp1252"]
    found = from_bytes(raw, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=encodings)
    match = min(found, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(f"{where}: this is not text in a known encoding. Save it as UTF-8.")
    return str(match)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which then takes the place of `path` whole or not at all."""
    draft = path.with_name(f".draft-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
