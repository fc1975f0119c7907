"""From a path to its content: suffixes, gzip and zip, limits on size, and text."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, cast

from brainbench.data.readers.table import ReadOptions
from brainbench.errors import InputError, suggest
from brainbench.files import decode

MAX_BYTES = 4 * 2**30
MAX_EXPANSION = 500  # deflate can reach 1,030; tables of mostly zeros reach about 300
FREE_EXPANSION = 64 * 2**20  # so much may come out of a file however small
PIECE_BYTES = 2**20

_FORMATS = {
    ".arff": "arff",
    ".csv": "csv",
    ".tsv": "csv",
    ".tab": "csv",
    ".data": "csv",
    ".libsvm": "libsvm",
    ".svm": "libsvm",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
    ".pq": "parquet",
}
_PACKED = (".gz", ".zip")
_TEXT = (".txt", ".dat")  # read when named, but in a folder they are more often prose
# Rows that may have no pair, or comments, then a class and INDEX:VALUE.
_LIBSVM_START = re.compile(
    rb"([-+.\d \t]*+(#[^\r\n]*+)?[\r\n])*+[ \t]*[-+]?\d[-+\d.e]*(,\d+)*[ \t]+(qid|\d+):[-+.\w]+\s"
)


def dataset_name(path: str | Path) -> str:
    name = PurePath(PurePath(path).name)
    while name.suffix.lower() in (*_FORMATS, *_PACKED, *_TEXT):
        name = PurePath(name.stem)
    return str(name).strip()


def is_data_file(path: str | Path) -> bool:
    name = PurePath(path).name
    hidden = name.startswith((".", "~$"))  # the second is a spreadsheet's lock file
    return not hidden and _suffix(name) in (*_FORMATS, ".zip")


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


@dataclass
class Content:
    stream: IO[bytes]
    where: str
    format: str
    allowance: int  # bytes that may yet be read

    def read(self) -> bytes:
        return b"".join(iter(lambda: self._counted(self.stream.read(PIECE_BYTES)), b""))

    def pieces(self, encoding: str | None) -> Iterator[str]:
        """The text in runs of whole lines, so that a large file is never in memory at once."""
        while raw := self._counted(self.stream.read(PIECE_BYTES)):
            if b"\0" in raw:  # a wide encoding, which cannot be cut at a newline byte
                raw += self.read()
            else:
                raw += self._counted(self.stream.readline(self.allowance + 1))
            text = self._decoded(raw, encoding).removeprefix("\ufeff")
            if "\0" in text:
                raise InputError(f"{self.where}: this is not a text file. Save it as CSV or xlsx.")
            text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
            yield text.removesuffix("\x1a")  # DOS ends a file so

    def _decoded(self, raw: bytes, encoding: str | None) -> str:
        try:
            return raw.decode(encoding) if encoding else decode(raw, self.where)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{self.where}: {error}. Check `encoding`.") from None

    def _counted(self, raw: bytes) -> bytes:
        self.allowance -= len(raw)
        if self.allowance < 0:
            raise _too_large(self.where)
        return raw


def _too_large(where: str) -> InputError:
    return InputError(
        f"{where}: this is past the limit of {MAX_BYTES >> 30} GB, or unpacks to over "
        f"{MAX_EXPANSION} times its size. Unpack it first, or use a sample of the rows."
    )


def _allowance(packed_size: int) -> int:
    return min(MAX_BYTES, max(FREE_EXPANSION, MAX_EXPANSION * packed_size))


def checked_archive(raw: bytes, where: str) -> IO[bytes]:
    """A zip that another library will unpack, once its size is known to be within the limits."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if sum(each.file_size for each in archive.infolist()) > _allowance(len(raw)):
            raise _too_large(where)
    return io.BytesIO(raw)


@contextmanager
def opened(path: Path, options: ReadOptions) -> Iterator[Content]:
    try:
        with ExitStack() as stack:
            yield _unpacked(path, options, stack)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path}: this cannot be read ({cause}). Check the path, and that the file is whole."
        ) from None


def _unpacked(path: Path, options: ReadOptions, stack: ExitStack) -> Content:
    stream: IO[bytes] = stack.enter_context(path.open("rb"))
    name, where, size = path.name, str(path), path.stat().st_size
    if re.search("[\ud800-\udfff]", where):  # no table or report could hold its name
        raise InputError(f"{where}: this name is not UTF-8. Rename the file or its folder.")
    if not size:
        raise InputError(f"{where}: this file is empty: there are no rows. Save it again.")
    if size > MAX_BYTES:
        raise _too_large(where)
    if _start(stream).startswith(b"PK\3\4"):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if "[Content_Types].xml" not in archive.namelist():  # a workbook is a zip too
            name = _member(archive, options.member, where)
            where = f"{path} ({name})"
            if archive.getinfo(name).file_size > _allowance(size):
                raise _too_large(where)
            try:
                stream = stack.enter_context(archive.open(name))
            except RuntimeError:  # a password, or a rare method of packing
                raise InputError(f"{where}: this cannot be unpacked. Unzip it first.") from None
        stream.seek(0)
    if _start(stream).startswith(b"\x1f\x8b"):
        stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
    kind = options.format or _format(name, _start(stream), where, options)
    return Content(stream, where, kind, _allowance(size))


def _start(stream: IO[bytes]) -> bytes:
    start = stream.read(4096)
    stream.seek(0)
    return start


def _format(name: str, start: bytes, where: str, options: ReadOptions) -> str:
    if start.startswith(b"PK\3\4"):
        return "xlsx"
    if start.startswith(b"\xd0\xcf\x11\xe0") or _suffix(name) == ".ods":
        raise InputError(f"{where}: this is an old or locked workbook. Save it as xlsx or CSV.")
    if _suffix(name) in _FORMATS and _suffix(name) != ".data":  # which says nothing of the form
        return _FORMATS[_suffix(name)]
    if start.startswith(b"PAR1"):
        return "parquet"
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lower()  # UTF-16 too
    if b"@relation" in text:
        return "arff"
    return "libsvm" if _LIBSVM_START.match(text) and not options.separator else "csv"


def _member(archive: zipfile.ZipFile, wanted: str | None, where: str) -> str:
    files = [name for name in archive.namelist() if not name.endswith("/")]
    if wanted:
        found = [name for name in files if wanted in (name, PurePath(name).name)]
        if wanted in found or len(found) == 1:
            return wanted if wanted in found else found[0]
        raise InputError(f"{where}: `member` names no one file in it. {suggest(wanted, files)}")
    found = [name for name in files if is_data_file(name)] or files
    if len(found) != 1:
        raise InputError(
            f"{where}: this holds {len(found)} files ({', '.join(map(repr, found[:8]))}). "
            "Name one with `member` in the config, or unzip it."
        )
    return found[0]
