"""From the text cells of a column to numbers, dates or categories."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brainbench.data.dataset import Attribute
from brainbench.data.readers.dates import is_like_date, read_dates
from brainbench.data.readers.table import as_categories, nominal, shown
from brainbench.errors import InputError

_BLANKS = ("", "?", "#N/A")
_TRUSTED_BLANKS = ("", "?", "NA")
# Among numbers these mean "missing". Among words they may be categories, as None or NA can be.
_MARKERS = {"na", "n/a", "<na>", "nan", "null", "\\n"}  # as programs write them
_NO_NUMBER = _MARKERS | {"", "?", "n.a.", "#n/a", "none", "missing", "nat", "."}
_NO_NUMBER |= {"-", "--", "–", "—"}
_FEWEST_CODES = 4  # different words among numbers; fewer are taken for slips
_SURELY_CODES = 20  # however rare they are
_MEASUREMENT = re.compile(r"[<>≤≥~=]*\s*[-+.,]?\d|#|[-+]?inf", re.IGNORECASE)
_PLAIN = re.compile(r"[-+0-9.eE ]*")
_SWAP_MARKS = str.maketrans(".,", ",.")
_UNIT = re.compile(r"\s*[$€£¥%]\s*")
_LIKE_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[-−]?[.,]?\d[\d.,'’\s]*+([eE][-+]?\d+)?[$€£¥%]?\)?")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")


def _number_pattern(mark: str, groups: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{groups}'’\s]\d{{3}})+)"
    return re.compile(rf"[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?")


# With no sign of which mark is the decimal one, 1,234 is not read.
_NUMBER = {
    ".": _number_pattern(".", ","),
    ",": _number_pattern(",", "."),
    None: _number_pattern(".", ""),
}


@dataclass(frozen=True)
class Style:
    """What holds for all columns of a file."""

    where: str
    place: Callable[[int], str]  # of a row, as "line 7"
    decimal: str | None
    trusted: bool
    markers: frozenset[str] = frozenset()  # of missing values, among words too


class Encoded(NamedTuple):
    attribute: Attribute
    values: np.ndarray
    doubt: str | None = None


def is_no_number(cell: str) -> bool:
    return cell.lower() in _NO_NUMBER


def is_like_number(cell: str) -> bool:
    return bool(_LIKE_NUMBER.fullmatch(cell)) or is_like_date(cell)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of those cells have which can be read in only one way."""
    votes = 0
    for cell in cells:
        if "," in cell or "." in cell:
            bare = _bare(cell)
            votes += bool(_NUMBER["."].fullmatch(bare)) - bool(_NUMBER[","].fullmatch(bare))
    return None if not votes else "." if votes > 0 else ","


def encode(
    name: str, cells: list[str], style: Style, *, categories: bool, discrete: bool = False
) -> Encoded:
    """The user calls a column `categories` whatever it holds; a file may call it `discrete`."""
    doubted, categories = not (categories or style.trusted), categories or discrete
    numbers = plain_numbers(cells, style.decimal)
    if numbers is None or categories:
        cells = _tidied(cells, style)
    if numbers is None:
        numbers = _numbers(name, cells, style, strict=not (categories or style.trusted))
    if numbers is None:
        blanks = _TRUSTED_BLANKS if style.trusted else (*_BLANKS, *style.markers)
        labels = [cell for cell in dict.fromkeys(cells) if cell not in blanks]
        doubt = _spelling_doubt(name, labels, cells, style) if doubted else None
        return _coded(name, cells, labels)._replace(doubt=doubt)
    if not categories:
        return Encoded(Attribute(name), numbers)
    if style.trusted:  # a recipe's dataset does not depend on how its file spells a number
        return Encoded(*as_categories(name, numbers))
    # Codes are kept as written, since 1.1 is not 1.10, and are in the order of their numbers.
    order = np.argsort(numbers, kind="stable")[: np.count_nonzero(~np.isnan(numbers))]
    return _coded(name, cells, list(dict.fromkeys(cells[at] for at in order.tolist())))


def markers_among_numbers(column: Encoded, cells: list[str]) -> set[str]:
    missing = () if column.attribute.values else np.flatnonzero(np.isnan(column.values))
    return {cell for cell in {cells[at].strip() for at in missing} if cell.lower() in _MARKERS}


def _tidied(cells: list[str], style: Style) -> list[str]:
    """Without padding and apostrophes as quotes, and without differences that no one can see."""
    if not all(map(str.isascii, cells)):
        cells = [_INVISIBLE.sub("", unicodedata.normalize("NFC", cell)) for cell in cells]
        cells = [cell.replace("\xa0", " ") for cell in cells]
    cells = list(map(str.strip, cells))
    return cells if style.trusted or "'" not in "".join(cells) else list(map(unquoted, cells))


def unquoted(cell: str) -> str:
    """A spreadsheet that saves such a file again leaves its apostrophes in the cells."""
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def plain_numbers(cells: list[str], decimal: str | None) -> np.ndarray | None:
    """The quick way through a column of bare numbers."""
    cells = ["" if cell in _TRUSTED_BLANKS else cell for cell in cells]
    if decimal == ",":
        cells = [cell.translate(_SWAP_MARKS) for cell in cells]
    if not _PLAIN.fullmatch("".join(cells)):
        return None
    try:
        numbers = np.fromiter((float(cell or "nan") for cell in cells), float, len(cells))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _bare(cell: str) -> str:
    cell = _UNIT.sub("", cell).replace("−", "-")
    return f"-{cell[1:-1]}" if cell[:1] + cell[-1:] == "()" else cell  # as accountants write


def _number(cell: str, style: Style) -> float | None:
    if cell in _TRUSTED_BLANKS if style.trusted else is_no_number(cell):
        return math.nan
    if style.trusted:
        cell = cell.replace(style.decimal or ".", ".")
        return float(cell) if _NUMBER[None].fullmatch(cell) and _PLAIN.fullmatch(cell) else None
    return read_number(cell, style.decimal)


def read_number(cell: str, decimal: str | None) -> float | None:
    """A finite number as people write it, with that decimal mark."""
    if not _NUMBER[decimal].fullmatch(cell := _bare(cell)):
        return None
    mark = decimal or "."
    number = float(re.sub(rf"[^-+\deE{mark}]", "", cell).replace(mark, "."))
    return number if math.isfinite(number) else None


def _numbers(name: str, cells: list[str], style: Style, *, strict: bool) -> np.ndarray | None:
    """The column's numbers, or None if it is text. Numbers with a few slips are refused."""
    counts = Counter(cells)
    filled = [cell for cell in counts if not is_no_number(cell)]
    dates = (read_dates(filled) if strict else None) or {}
    known = {cell: dates[cell] if cell in dates else _number(cell, style) for cell in counts}
    unread = [cell for cell, number in known.items() if number is None]
    if not unread:
        if not filled and len(counts.keys() - {*_BLANKS, "NA"}) > 1:
            return None
        unread = [cell for cell in filled if _unit(cell) != _unit(filled[0])]  # as 12% and 0.12
        if not unread:
            return np.fromiter(map(known.__getitem__, cells), float, len(cells))
    if strict and _is_meant_as_numbers(filled, counts):
        unread.sort(key=is_like_date)  # among dates, the culprit is what is none
        raise InputError(
            f"{style.where}, {style.place(cells.index(unread[0]))}: {shown(unread[0])} in column "
            f"{shown(name)} {_diagnosis(unread[0], style)} If the column holds categories, list "
            "it under `nominal`; to leave it out, under `drop`."
        )
    return None


def _unit(cell: str) -> str:
    return "".join(_UNIT.findall(cell)).strip()


def _is_meant_as_numbers(filled: list[str], counts: Counter[str]) -> bool:
    numeric = [cell for cell in filled if is_like_number(cell)]
    share = sum(counts[cell] for cell in numeric) / sum(counts[cell] for cell in filled)
    has_fractions = any("." in cell or "," in cell for cell in numeric)
    words = set(filled).difference(numeric)
    # Among measurements, "<0.5" and "3..4" are no codes.
    codes = sum(not (has_fractions and _MEASUREMENT.match(word)) for word in words)
    if codes >= (_FEWEST_CODES if share < 0.9 else _SURELY_CODES):
        return False
    return share >= 0.9 or (share >= 0.5 and (len(numeric) > 12 or has_fractions))


def _diagnosis(cell: str, style: Style) -> str:
    if is_like_date(cell):
        return "is a date, but the column has no one clear form. Write all dates as 2024-12-31."
    if _number(cell, style) is not None:
        return "has another unit than the cells above it. Write them all alike."
    if any(pattern.fullmatch(_bare(cell)) for pattern in _NUMBER.values()) and "e" not in cell:
        return "leaves the decimal mark in doubt. Use one mark throughout, and set `decimal`."
    return "is not a finite number, unlike the rest. Correct it, or leave the cell empty."


def _coded(name: str, cells: list[str], labels: list[str]) -> Encoded:
    """A cell that is no label is missing."""
    codes = dict.fromkeys(cells, math.nan) | {label: code for code, label in enumerate(labels)}
    return Encoded(nominal(name, labels), np.fromiter(map(codes.get, cells), float, len(cells)))


def _spelling_doubt(name: str, labels: list[str], cells: list[str], style: Style) -> str | None:
    for first, label in spelled_alike(labels):
        return (
            f"{style.place(cells.index(label))}: column {shown(name)} has both {shown(label)} "
            f"and {shown(first)}. Spell them alike, or list it under `nominal` if they differ."
        )
    return None


def spelled_alike(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs that differ only in case, spaces, the form of their letters or a final point."""
    spellings: dict[str, str] = {}
    for label in labels:
        words = unicodedata.normalize("NFKC", label).casefold().rstrip(".").split()
        first = spellings.setdefault(" ".join(words), label)
        if first != label and len(label) > 1:  # "a" and "A" are usually meant to differ
            yield first, label
