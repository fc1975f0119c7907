"""Opening the store's file, whatever its format version.

It keeps SQLite's rollback journal. A write-ahead log needs shared memory, which the network file
systems of clusters lack.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from brainbench import __version__
from brainbench.errors import InputError
from brainbench.store.database import FORMAT_VERSION, Store, create_tables
from brainbench.store.migrations import migrate

_LOCK_SECONDS = 60.0  # the longest wait to open the store
_COMMIT_SECONDS = 1.0  # of one try to commit, during which Ctrl-C goes unheard
_QUIET_TRIES = 10
_NO_LOCKS = sqlite3.SQLITE_IOERR_LOCK, sqlite3.SQLITE_IOERR_RDLOCK, sqlite3.SQLITE_IOERR_UNLOCK


class _Connection(sqlite3.Connection):
    """Its `with` blocks nest. The outermost commits, and waits for any readers to finish."""

    on_long_wait: Callable[[], None] | None = None
    _depth = 0

    def __enter__(self) -> "_Connection":
        self._depth += 1
        return self

    def __exit__(self, kind: Any, *_: Any) -> Any:
        self._depth -= 1
        if self._depth:
            return
        try:
            tries = 0
            while kind is None and not self._try_to_commit():
                if (tries := tries + 1) == _QUIET_TRIES and self.on_long_wait:
                    self.on_long_wait()
        finally:
            self.rollback()

    def _try_to_commit(self) -> bool:
        try:
            self.commit()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        return not self.in_transaction


class WritableStore(Store):
    def transaction(self) -> sqlite3.Connection:
        """A commit waits for the disk, so what is added within this `with` block shares one."""
        return self._db


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """The store as it is at one moment, even while a run writes to it. The file stays as it is."""
    with _connect(path, path if path.is_file() else ":memory:") as connection:
        if _format_version(connection, path) == FORMAT_VERSION:
            connection.execute("BEGIN")
            yield Store(connection)
            return
        with _connect(path, "") as copy:  # SQLite's name for a temporary file
            connection.backup(copy)
            _bring_up_to_date(copy, path)
            yield Store(copy)


@contextmanager
def writing(path: Path, note: Callable[[str], None] = lambda _: None) -> Iterator[WritableStore]:
    with _connect(path, path) as connection:
        connection.on_long_wait = lambda: note(f"Waiting for a program that is reading {path}.")
        # A killed run of release 0.1.0 leaves a write-ahead log. Under an exclusive lock it can be
        # taken in without shared memory.
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        _format_version(connection, path)
        connection.execute("PRAGMA journal_mode = DELETE")
        connection.execute("PRAGMA locking_mode = NORMAL")
        _bring_up_to_date(connection, path)
        connection.execute("PRAGMA cache_spill = OFF")  # so only a commit shuts readers out
        connection.execute(f"PRAGMA busy_timeout = {1000 * _COMMIT_SECONDS:.0f}")
        yield WritableStore(connection)


def _bring_up_to_date(connection: sqlite3.Connection, path: Path) -> None:
    """In one transaction, so that a kill leaves the store as it was."""
    if (version := _format_version(connection, path)) == FORMAT_VERSION:
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if version:
            try:
                migrate(connection, version)
            except (ValueError, LookupError, TypeError) as error:
                raise _damaged(path, f"a record of an earlier run is damaged ({error!r})") from None
        else:
            create_tables(connection)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@contextmanager
def _connect(path: Path, address: Path | str) -> Iterator[_Connection]:
    try:
        connection = sqlite3.connect(address, timeout=_LOCK_SECONDS, factory=_Connection)
        with closing(connection):
            yield connection
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        cause = code & 0xFF
        if cause in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise _damaged(path, str(error)) from None
        if str(error).startswith("Could not decode"):  # Python's own error, which has no code
            raise _damaged(path, "some of its text is damaged") from None
        if code in _NO_LOCKS:
            raise cannot_lock(path) from None
        if cause in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise OSError(
                f"{path}: {error}. What was stored is safe. Check that the disk is connected, and"
                " that neither it nor your quota is full. Then run again."
            ) from None
        if cause in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"{path}: {error}. Check who may write it and has it open.") from None
        raise


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"{path}: {problem}. Restore it, or use another folder.")


def cannot_lock(path: Path) -> InputError:
    return InputError(
        f"{path}: its file system cannot lock files. Use a folder on another disk, or ask for this"
        " one to be mounted with locks (on Lustre, the option 'flock')."
    )


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    """0 if nothing is stored yet. A store that this release cannot read is refused."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and brainbench {__version__} reads up to"
            f" version {FORMAT_VERSION}. Upgrade brainbench."
        )
    if version == 0 and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"{path} is not a brainbench store. Use another folder.")
    return version
