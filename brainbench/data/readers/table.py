"""What every reader takes and gives, and the limits that all of them keep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from brainbench.data.dataset import Attribute
from brainbench.data.request import DatasetRequest
from brainbench.errors import InputError, suggest

MAX_VALUES = 500_000_000  # rows × columns: 4 GB as float64


class _Group(str):
    """A name under `nominal` that the user gave as `group`, which is what a message must say."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means: find out."""

    format: str | None = None  # arff, csv, libsvm, xlsx or parquet
    member: str | None = None  # the file inside a zip
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    nominal: Sequence[str | int] | str = ()  # columns whose numbers are categories, or "all"
    drop: Sequence[str | int] = ()
    keep: Sequence[str] = ()  # ARFF string attributes that become nominal
    keep_strings: bool = False  # all of them do
    trusted: bool = False  # a file with a known recipe: no guessing, no doubts

    @classmethod
    def of(cls, request: DatasetRequest) -> "ReadOptions":
        keys = [each.name for each in fields(cls) if hasattr(request, each.name)]
        options = cls(**{key: getattr(request, key) for key in keys})
        if request.group and request.nominal != "all":  # an id is a name, whatever it looks like
            options = replace(options, nominal=(*request.nominal, _Group(request.group)))
        return replace(options, keep=(*request.keep, *request.role_columns.values()))


@dataclass(frozen=True, eq=False)
class Table:
    """A file's columns, encoded as in a Dataset, before one is chosen as the target."""

    attributes: tuple[Attribute, ...]
    values: np.ndarray
    notes: tuple[str, ...] = ()
    where: str = ""
    trusted: bool = False
    declared: bool = False  # the file says which columns are categorical, as ARFF does
    file_columns: tuple[str, ...] = ()  # those left out too, since an index counts in the file
    left_out: tuple[str, ...] = ()  # string attributes, which the user did not drop
    doubts: Mapping[str, str] = field(default_factory=dict)  # by column; fatal in the target
    targets: tuple[str, ...] = ()  # the columns that the file itself calls its targets
    sparse: bool = False  # a column that the file never mentions is 0 in every row

    def without(self, dropped: set[int]) -> "Table":
        if not dropped:
            return self
        left = [at for at in range(len(self.attributes)) if at not in dropped]
        attributes = tuple(self.attributes[at] for at in left)
        return replace(self, attributes=attributes, values=self.values.take(left, axis=1))


def positions(
    wanted: Sequence[str | int] | str, names: Sequence[str], where: str, key: str
) -> set[int]:
    """The columns that an option names."""
    if wanted == "all":
        return set(range(len(names)))
    found = set()
    places = {name: at for at, name in enumerate(names)} if wanted else {}
    for each in [wanted] if isinstance(wanted, str) else wanted:
        if isinstance(each, int) and -len(names) <= each < len(names):
            found.add(each % len(names))
        elif str(each) in places:
            found.add(places[str(each)])
        else:
            advice, key = suggest(str(each), names), "group" if isinstance(each, _Group) else key
            raise InputError(f"{where}: `{key}` names {each!r}, which is no column. {advice}")
    return found


def refuse_too_many(rows: int, columns: int, where: str) -> None:
    if rows * columns > MAX_VALUES:
        raise InputError(
            f"{where}: {rows:,} rows of {columns:,} columns are past the limit of "
            f"{MAX_VALUES:,} values. Use a sample of the rows, or fewer columns."
        )


def as_categories(name: str, numbers: np.ndarray) -> tuple[Attribute, np.ndarray]:
    """A column of numbers as a nominal one, with its values in ascending order."""
    present = ~np.isnan(numbers)
    codes = np.full(len(numbers), np.nan)
    distinct, codes[present] = np.unique(numbers[present] + 0.0, return_inverse=True)
    labels = tuple(repr(number).removesuffix(".0") for number in distinct.tolist())
    return nominal(name, labels), codes


def nominal(name: str, labels: Iterable[str]) -> Attribute:
    """Kernels take a column without categories for numeric, so it is called so here too."""
    return Attribute(name, tuple(labels) or None)


def shown(text: str) -> str:
    """A user's text, short and safe to print."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
