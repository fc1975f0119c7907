"""Opening the store's file, whatever its format version."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from brainbench import __version__
from brainbench.errors import InputError
from brainbench.store.database import FORMAT_VERSION, Store, create_tables
from brainbench.store.migrations import migrate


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
def writing(path: Path) -> Iterator[Store]:
    with _connect(path, path) as connection:
        _bring_up_to_date(connection, path)
        # A write-ahead log makes a commit cheap enough to have one for each task.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        try:
            yield Store(connection)
        finally:
            # At rest the store is one file, which opens in a read-only folder too.
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA journal_mode = DELETE")


def _bring_up_to_date(connection: sqlite3.Connection, path: Path) -> None:
    """In one transaction, so that a kill leaves the store as it was."""
    if (version := _format_version(connection, path)) == FORMAT_VERSION:
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if version:
            migrate(connection, version)
        else:
            create_tables(connection)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@contextmanager
def _connect(path: Path, address: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(address, timeout=60)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        cause = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if cause in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(f"{path}: {error}. Restore it, or use another folder.") from None
        if cause in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise OSError(
                f"{path}: {error}. What was stored is safe. Free some disk space and run again."
            ) from None
        if cause in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY):
            raise InputError(f"{path}: {error}. Check who may write it and has it open.") from None
        raise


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
