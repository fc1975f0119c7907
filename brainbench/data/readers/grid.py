"""Finding the table in rows of text cells, as CSV files and worksheets have them."""

import itertools
import re
import statistics
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from brainbench.data.readers import cells, orange
from brainbench.data.readers.table import ReadOptions, Table, positions, refuse_too_many, shown
from brainbench.errors import InputError

_SAMPLE_CELLS = 20_000  # the layout is judged from the first rows
_BATCH_CELLS = 200_000
_INDEX_NAME = re.compile(r"|Unnamed: \d+")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [bare for cell in self.cells if (bare := cell.strip())]


class Grid:
    """The header and the data rows, without the titles above and the totals and remarks below.

    `unit` is what messages call a row's number: a line or a row. In a `loose` table, as results
    are typed, a row may end early, a remark may stand anywhere, and totals stay to be judged.
    """

    def __init__(
        self, rows: Iterable[Row], where: str, options: ReadOptions, unit: str, loose: bool = False
    ) -> None:
        self.where, self.unit = where, unit
        rows = (row for row in rows if any(map(str.strip, row.cells)))
        head = list(itertools.islice(rows, 30))
        if not head:
            raise InputError(f"{where}: this is empty: there are no rows. Check the file.")
        head += itertools.islice(rows, _SAMPLE_CELLS // len(head[-1].cells))
        start = 0 if options.trusted or options.header is False else _title_rows(head)
        first, *self.sample = head[start:]
        self.titles = [cell for row in head[:start] for cell in row.filled()]
        self.notes = [f"The text above {unit} {first.line} is taken for a title."] if start else []
        self.place, self.width = f"{where}, {unit} {first.line}", len(first.cells)
        has_header = options.header
        if has_header is None:
            has_header = options.trusted or _is_header(first, self.sample, self.place)
            if not has_header:
                self.notes.append(
                    "The first row is taken for data. If it holds names, set `header: true`."
                )
        self.header = [" ".join(cell.split()) for cell in first.cells] if has_header else None
        self._needed = 1 if loose else self.width
        while self.header and not loose and not self.header[self._needed - 1]:
            self._needed -= 1  # the header ends with a separator
        data: Iterator[Row] = itertools.chain(head[start + has_header :], rows)
        if not options.trusted:
            data = self._without_footer(data, first, loose)
        self.lines: list[int] = []
        self._batches: list[list[str]] = []  # cells are kept joined, at an eighth of the memory
        while batch := list(itertools.islice(data, max(100, _BATCH_CELLS // self.width))):
            self.lines += [row.line for row in batch]
            refuse_too_many(len(self.lines), self.width, where)
            columns = zip(*map(self._checked, batch), strict=True)
            self._batches.append(["\0".join(column) for column in columns])

    def column(self, at: int) -> list[str]:
        return [cell for batch in self._batches for cell in batch[at].split("\0")]

    def _checked(self, row: Row) -> list[str]:
        found, header = row.cells, self.header
        if len(found) != self.width:
            if len(found) < self._needed or any(map(str.strip, found[self.width :])):
                raise InputError(
                    f"{self.where}, {self.unit} {row.line}: this row has {len(found)} fields, "
                    f"but the first has {self.width}. Give every row a field for each column, "
                    "and put quotes around a value that holds the separator."
                )
            found = (found + [""] * self.width)[: self.width]
        if header and found[0].strip("\ufeff ") == header[0]:
            same = [" ".join(cell.split()) for cell in found[1:]] == header[1:]
            if same and not all(map(cells.is_like_number, header)):
                raise InputError(
                    f"{self.where}, {self.unit} {row.line}: the header "
                    f"({shown(', '.join(header))}) appears again. Remove this row."
                )
        return found

    def _without_footer(self, rows: Iterator[Row], first: Row, loose: bool) -> Iterator[Row]:
        """Leave out closing rows of totals, and closing remarks that a gap sets apart."""
        held: list[Row] = []
        previous, lone_is_odd = first.line, len(first.filled()) > 2
        for row in rows:
            apart = bool(held) or row.line > previous + 1
            previous = row.line
            start = next(filter(None, map(str.strip, row.cells)))
            is_total = not loose and _TOTAL.fullmatch(start) and self._only_sums(row, first)
            is_lone = (apart or len(row.cells) == 1) and len(row.filled()) == 1
            if loose and is_lone:
                self.notes.append(f"The remark on {self.unit} {row.line} is left out.")
            elif is_total or (is_lone and apart and lone_is_odd and _is_all_words(row)):
                held.append(row)
            else:
                yield from held
                held.clear()
                yield row
        if held:
            self.notes.append(
                f"From {self.unit} {held[0].line} on, totals or remarks are left out."
            )

    def _only_sums(self, row: Row, first: Row) -> bool:
        """Whether numbers follow a word that is no value of the first column."""
        word, *rest = row.filled()
        is_value = any(each.cells[0] == word for each in self.sample if each.line < row.line)
        is_short = len(rest) + 1 < len(first.filled())
        return (is_short or not is_value) and all(map(cells.is_like_number, rest))


def table_from(rows: Iterable[Row], where: str, options: ReadOptions, unit: str) -> Table:
    rows = itertools.dropwhile(lambda row: not row.filled(), rows)
    head = list(itertools.islice(rows, 6))
    is_plain = not head or options.trusted or options.header is False
    declared, count = ([], 0) if is_plain else orange.read_header([row.cells for row in head])
    if not declared:
        return _table(itertools.chain(head, rows), where, options, unit)
    options, left_out, targets = orange.applied(declared, options, where)
    header = Row(head[0].line, [column.name for column in declared])
    discrete = {at for at, column in enumerate(declared) if column.is_discrete}
    table = _table(itertools.chain([header], head[count:], rows), where, options, unit, discrete)
    advice = "is left out, as the header says. List it under `keep` to use it."
    notes = (*(f"{shown(name)} {advice}" for name in left_out), *table.notes)
    return replace(table, notes=notes, left_out=left_out, targets=targets)


def _table(
    rows: Iterable[Row], where: str, options: ReadOptions, unit: str, discrete: Container[int] = ()
) -> Table:
    grid = Grid(rows, where, options, unit)
    header, notes = grid.header, grid.notes
    names = _names(header, grid.width, grid.place, trusted=options.trusted)
    dropped = positions(options.drop, names, where, "drop")
    sample = (cell for row in grid.sample for at, cell in enumerate(row.cells) if at not in dropped)
    decimal = options.decimal or ("." if options.trusted else cells.decimal_mark(sample))
    style = cells.Style(where, lambda at: f"{unit} {grid.lines[at]}", decimal, options.trusted)
    categories = positions(options.nominal, names, where, "nominal")

    def encoded(at: int, texts: list[str]) -> cells.Encoded:
        return cells.encode(
            names[at], texts, style, categories=at in categories, discrete=at in discrete
        )

    columns: dict[int, cells.Encoded] = {}
    markers: set[str] = set()
    for at in sorted(set(range(grid.width)) - dropped):
        texts = grid.column(at)
        if not options.trusted and (header is None or _INDEX_NAME.fullmatch(header[at])):
            if not any(map(str.strip, texts)):
                continue
            if header and not columns and _is_index(texts):
                notes.append(f"Column {at + 1} has no name and numbers the rows: it is left out.")
                continue
        columns[at] = encoded(at, texts)
        markers |= cells.markers_among_numbers(columns[at], texts)
    # What a file writes for a missing number, it writes for a missing word too.
    style = replace(style, markers=frozenset(markers))
    for at, column in columns.items():
        if not options.trusted and not markers.isdisjoint(column.attribute.values or ()):
            columns[at] = encoded(at, grid.column(at))
    return assembled([*columns.values()], len(grid.lines), names, notes)


def assembled(
    columns: list[cells.Encoded], count: int, names: Sequence[str], notes: Sequence[str] = ()
) -> Table:
    values = np.array([column.values for column in columns]).reshape(len(columns), count).T
    return Table(
        tuple(column.attribute for column in columns),
        values,
        tuple(notes),
        file_columns=tuple(names),
        doubts={column.attribute.name: column.doubt for column in columns if column.doubt},
    )


def _title_rows(head: list[Row]) -> int:
    """How many rows stand above the header: they fill at most half of a usual row."""
    usual = statistics.median_high(len(row.filled()) for row in head)
    for at, row in enumerate(head):
        unnamed_index = len(row.cells) == usual == 2 and not row.cells[0]
        is_short = not any(map(str.strip, row.cells[usual - 1 :]))
        ragged = is_short and at + 1 < len(head) and _is_all_words(head[at + 1])
        is_label = ragged and len(row.filled()) <= 2  # like "Exported by, Ann"
        if unnamed_index or (len(row.filled()) * 2 > usual and not is_label):
            # Thin rows above more data are data themselves.
            thin = any(cells.is_like_number(each.filled()[0]) for each in head[:at])
            return 0 if thin and not _is_all_words(row) else at
    return 0


def _is_all_words(row: Row) -> bool:
    return not any(map(cells.is_like_number, row.filled()))


def _is_header(first: Row, rest: list[Row], place: str) -> bool:
    names = [cell.strip() for cell in first.cells]
    others = [row.cells for row in rest if row.cells != first.cells]
    if not others or (len(names) > 2 and names == [str(at) for at in range(len(names))]):
        return True
    recurring, numbers = [], 0
    for name, column in zip(names, itertools.zip_longest(*others, fillvalue=""), strict=False):
        values = [bare for cell in column if not cells.is_no_number(bare := cell.strip())]
        if not values or cells.is_no_number(name):
            continue
        if sum(map(cells.is_like_number, values[:50])) * 2 > len(values[:50]):
            if not cells.is_like_number(name):
                return True
            numbers += 1
        elif len(set(values)) * 2 <= len(values):
            recurring.append(name in values)
    names_target = any(name.lower() in ("class", "target", "label") for name in names)
    if not any(recurring) and (names_target or not numbers):
        return True
    if sum(recurring) * 2 >= len(recurring) or (numbers and any(recurring)):
        return False
    raise InputError(
        f"{place}: it is unclear whether this row holds names or data. "
        "Set `header` to true or false for this dataset in the config."
    )


def _names(header: list[str] | None, width: int, place: str, *, trusted: bool) -> list[str]:
    names: dict[str, None] = {}
    for at, given in enumerate(header or [""] * width, start=1):
        name = given or f"column{at}"
        if name in names and not trusted:
            raise InputError(f"{place}: two columns are named {shown(name)}. Rename one.")
        names[f"{name}.{at}" if name in names else name] = None
    return list(names)


def _is_index(texts: list[str]) -> bool:
    """Whether these are row numbers, in any order, as pandas and R write them."""
    return all(text.strip().isdecimal() for text in texts) and len(set(texts)) == len(texts)
