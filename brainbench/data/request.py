"""What a config's `datasets` entry asks for. Apart from the readers, which are slow to import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

RowRange = tuple[int, int]  # first and last row, counted from 1


@dataclass(frozen=True)
class LocalCopy:
    """Files in --data-dir, less their suffixes, that stand in for a download."""

    path: str
    test: str | None = None


@dataclass(frozen=True)
class DatasetRequest:
    path: str  # a file, folder or glob; `openml:ID`; `openml-suite:ID`; `uci263[:NAME]`
    name: str | None = None
    target: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # columns that look like a leak or like free text, and are meant
    group: str | None = None  # the column whose rows stay together in a fold
    time: str | None = None  # the column by which training rows come before test rows
    positive: str | None = None  # the class of interest
    train: RowRange | None = None  # of a fixed split; by default the rows that are not tested
    test: str | RowRange | None = None  # a file, or rows of `path`
    local: LocalCopy | None = None
    # How to read the file, where it is ambiguous. None means: find out.
    member: str | None = None  # the file inside a zip
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    nominal: tuple[str, ...] | Literal["all"] = ()  # columns whose numbers are categories

    @property
    def role_columns(self) -> dict[str, str]:
        """The columns that are neither attributes nor the target, by the key that names each."""
        return {key: name for key, name in (("group", self.group), ("time", self.time)) if name}


@dataclass(frozen=True)
class SourceOptions:
    base: Path = Path()  # what relative paths start from: the config's folder
    data_dir: Path | None = None
    source: Literal["openml", "pinned"] = "openml"
    leaks: Literal["refuse", "keep"] = "refuse"  # what to do if a column gives the class away


@dataclass(frozen=True)
class Unavailable:
    """A dataset that cannot be had now. The others run, and the next run tries it again."""

    name: str
    reason: str
