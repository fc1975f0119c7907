"""Reading CSV, TSV and the like."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from brainbench.data.readers.container import Content
from brainbench.data.readers.grid import Row, table_from
from brainbench.data.readers.table import ReadOptions, Table
from brainbench.errors import InputError

_SEPARATORS = "\t;|,"  # in a tie the comma loses, since it may be the decimal mark
_NAMED = {"tab": "\t", "\\t": "\t", "space": " "}
_HINT = re.compile(r'"?sep=(.)"?\n')  # a first line that Excel understands


def read(content: Content, options: ReadOptions) -> Table:
    rows = split_rows(content.pieces(options.encoding), content.where, options)
    return table_from(rows, content.where, options, "line")


def split_rows(
    pieces: Iterable[str], where: str, options: ReadOptions, **quoting: Any
) -> Iterator[Row]:
    """The cells of a text that comes in runs of whole lines. `quoting` is for `csv.reader`."""
    lines = itertools.chain.from_iterable(map(io.StringIO, pieces))
    head = list(itertools.islice(lines, 100))
    separator = _NAMED.get(options.separator or "", options.separator)
    if head and (hint := _HINT.fullmatch(head[0])):
        separator, head[0] = separator or hint[1], "\n"
    separator = separator or ("," if options.trusted else _likeliest_separator(head))
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{where}: `separator` must be one character, `tab` or `space`.")
    _blank_comments(head, separator, options)
    return _rows(itertools.chain(head, lines), separator, where, **quoting)


def _blank_comments(head: list[str], separator: str, options: ReadOptions) -> None:
    """Leading lines that start with #, unless one is as wide as the data, as "#,name" is."""
    width = _usual_width(head, separator)[1]
    for at, line in enumerate(head):
        if line.strip() and not line.startswith("#"):
            return
        is_row = separator != " " and line.count(separator) + 1 == width
        if is_row and not options.trusted:
            return
        head[at] = "\n"


def _rows(lines: Iterable[str], separator: str, where: str, **quoting: Any) -> Iterator[Row]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # The library reads on to the end from a quote that is never closed; this line shows it.
    lines = itertools.chain(lines, ["\0"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, **quoting)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\0"):
                if cells == ["\0"]:
                    return
                break
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        pass
    raise InputError(
        f"{where}, line {line}: a quote is never closed, or a field has over "
        f"{csv.field_size_limit():,} characters. Close the quote, or shorten the field."
    )


def _usual_width(head: list[str], separator: str) -> tuple[int, int]:
    """How many rows have the commonest number of fields above one, and that number."""
    widths: Counter[int] = Counter()
    try:
        for row in _rows(head, separator, ""):
            widths[len(row.cells)] += 1
    except InputError:  # the sample may end inside a quoted field
        pass
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))


def _likeliest_separator(head: list[str]) -> str:
    lines = [line for line in head if line.strip() and not line.startswith("#")] or head
    agreeing = {separator: _usual_width(lines, separator)[0] for separator in _SEPARATORS}
    best = max(agreeing, key=agreeing.__getitem__)
    return " " if _usual_width(lines, " ")[0] > 2 * agreeing[best] else best
