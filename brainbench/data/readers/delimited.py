"""Reading CSV, TSV and the like."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from brainbench.data.readers.cells import is_like_number, is_no_number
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
    text: Iterable[str] = itertools.chain(head, lines)
    if not options.trusted and not quoting:
        sample = "".join(head).lstrip("\n")
        quoting = _apostrophes(sample, separator)
        text = _without_bare_markers(text, sample, separator, quoting.get("quotechar", '"'))
    return _rows(text, separator, where, **quoting)


def _apostrophes(sample: str, separator: str) -> dict[str, str]:
    """How to read a file that quotes with apostrophes, if each that starts a field is closed."""
    if "'" not in sample:
        return {}
    edge = f"[{re.escape(separator)}\n]"
    rest, count = re.subn(rf"({edge} *)'([^'\\\n]|\\.|'')*+' *(?={edge})", r"\1", f"\n{sample}\n")
    if not count or re.search(rf"{edge} *['\"]", rest):
        return {}
    return {"quotechar": "'"} | ({"escapechar": "\\"} if "\\'" in sample else {})


def _without_bare_markers(
    lines: Iterable[str], sample: str, separator: str, quote: str
) -> Iterable[str]:
    """Where all words are quoted, as by R, a bare NA is missing and a quoted one is a word."""
    body, quoted = sample.partition("\n")[2], f"{quote}[^{quote}]*{quote}"
    if quote not in body:
        return lines
    bare = {*map(str.strip, re.sub(quoted, "", body).replace("\n", separator).split(separator))}
    if not all(
        is_no_number(x) or is_like_number(x) or x.upper() in ("TRUE", "FALSE") for x in bare
    ):
        return lines
    inside = f"[^{re.escape(separator)} \n]"
    marker = re.compile(rf"({quoted})|(?<!{inside})(?:NA|NaN|nan|NULL)(?!{inside})")
    return (
        marker.sub(lambda found: found[1] or "?", line) if "N" in line or "nan" in line else line
        for line in lines
    )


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
