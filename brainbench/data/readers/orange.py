"""Orange's headers: rows of names, types and flags, or names with a prefix, as in cD#verdict."""

import re
from dataclasses import replace
from typing import NamedTuple

from brainbench.data.readers.table import ReadOptions, positions, shown
from brainbench.errors import InputError

_TYPES = {"c": "c", "continuous": "c", "d": "d", "discrete": "d", "t": "t", "time": "t"}
_TYPES |= {"s": "s", "string": "s", "text": "s", "": ""}
_FLAGS = {"class": "c", "meta": "m", "ignore": "i", "weight": "w"}
_FLAGS |= {flag: flag for flag in _FLAGS.values()}
_PREFIX = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#([^\W_].*)")
_NOTE = re.compile(r"[^=<>]+=")  # such as unit=kg
_WORD = re.compile(r"(?:\\.|\S)+")


class Column(NamedTuple):
    name: str
    type: str  # continuous, discrete, time or string, by its first letter; empty if not given
    flags: set[str]  # class, meta, ignore and weight, likewise

    @property
    def is_discrete(self) -> bool:
        return self.type in ("d", "s")


def read_header(rows: list[list[str]]) -> tuple[list[Column], int]:
    """From a file's first rows: its columns and how many rows declare them, if any do."""
    filled = [at for at, row in enumerate(rows) if any(map(str.strip, row))][:3]
    # An empty row may be that of the types or of the flags, or just a gap.
    for chosen in (filled, [0, 1, 2]):
        columns, count = _declared([rows[at] for at in chosen if at < len(rows)])
        if count > 1:
            return columns, chosen[count - 1] + 1 if count <= len(chosen) else len(rows)
    return columns, count


def _declared(rows: list[list[str]]) -> tuple[list[Column], int]:
    names = [" ".join(cell.split()) for cell in rows[0]]
    types, flags = (
        ([cell.strip() for cell in row] + [""] * len(names))[: len(names)]
        for row in [*rows, [], []][1:3]
    )
    words = [{word for word in _WORD.findall(cell) if not _NOTE.match(word)} for cell in flags]
    # Any other type is a list of the column's values.
    has_types = any(types) and all(cell in _TYPES or " " in cell for cell in types)
    has_flags = all(each <= _FLAGS.keys() for each in words)
    # Data may be single letters too, but then it has neither Orange's words nor empty cells.
    is_named = any(cell in _TYPES for cell in types if cell)
    has_class = any("class" in each for each in words)
    if has_flags and (has_types or not any(types)) and (has_class or (is_named and not all(words))):
        kinds = [_TYPES.get(cell, "d") for cell in types]
        marks = [{_FLAGS[word] for word in each} for each in words]
        return list(map(Column, names, kinds, marks)), 3
    if all(cell in ("continuous", "discrete", "string", "time") for cell in types):
        return [Column(name, cell[0], set()) for name, cell in zip(names, types, strict=True)], 2
    if any(map(_PREFIX.fullmatch, names)):
        return list(map(_prefixed, names)), 1
    return [], 0


def applied(
    columns: list[Column], options: ReadOptions, where: str
) -> tuple[ReadOptions, tuple[str, ...], tuple[str, ...]]:
    """The options that read the columns as declared, the names left out, and the targets."""
    names = [column.name for column in columns]
    dropped = positions(options.drop, names, where, "drop")
    categories = positions(options.nominal, names, where, "nominal")
    left_out, targets = [], []
    for at, (name, kind, flags) in enumerate(columns):
        if at in dropped:
            continue
        is_wanted = options.keep_strings or at in categories or name in options.keep
        if "w" in flags and not is_wanted:
            raise InputError(
                f"{where}: column {shown(name)} holds the rows' weights, which are not supported. "
                "List it under `drop` to let all rows count alike."
            )
        if "c" in flags:
            targets.append(name)
        elif (kind == "s" or flags) and not is_wanted:
            left_out.append(name)
            dropped.add(at)
    options = replace(options, header=True, drop=sorted(dropped))
    return options, tuple(left_out), tuple(targets)


def _prefixed(title: str) -> Column:
    prefix, name = match.groups() if (match := _PREFIX.fullmatch(title)) else ("", title)
    return Column(name, "".join(filter(str.isupper, prefix)).lower(), set(prefix) & set("cmiw"))
