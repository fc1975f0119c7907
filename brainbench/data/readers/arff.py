"""Reading ARFF, dense and sparse, by Weka's rules, and KEEL's dialect of it."""

import io
import itertools
from collections.abc import Iterator

import numpy as np

from brainbench.data.readers.arff_columns import Column
from brainbench.data.readers.arff_plain import plain_rows
from brainbench.data.readers.arff_syntax import (
    Declaration,
    LineError,
    declaration,
    listed_names,
    tokens,
)
from brainbench.data.readers.container import Content
from brainbench.data.readers.table import (
    ReadOptions,
    Table,
    as_categories,
    positions,
    refuse_too_many,
    shown,
)
from brainbench.errors import InputError

_FEWEST_LINES = 128  # of a batch, each of which costs a step for every column

SparseRow = tuple[list[int], list[float]]


def read(content: Content, options: ReadOptions) -> Table:
    parser = _Parser(content.where)
    pieces, keep = content.pieces(options.encoding), set(options.keep)
    try:
        declared, rest = parser.header(pieces)
        names = tuple(each.name for each in declared)
        dropped = positions(options.drop, names, content.where, "drop")
        categories = positions(options.nominal, names, content.where, "nominal")
        settled = dropped | categories | {at for at, name in enumerate(names) if name in keep}
        strings = {at for at, each in enumerate(declared) if each.kind == "string"}
        left_out = set() if options.keep_strings else strings - settled
        unlisted = parser.unlisted(names) - settled - left_out
        unused = dropped | left_out | unlisted
        parser.columns = [Column(each, used=at not in unused) for at, each in enumerate(declared)]
        values = parser.rows(itertools.chain([rest], pieces))
    except LineError as error:
        raise InputError(f"{content.where}, line {parser.line}: {error}") from None
    attributes = [column.attribute() for column in parser.columns]
    for at in categories:
        if attributes[at].values is None:
            attributes[at], values[:, at] = as_categories(names[at], values[:, at])
    notes = [
        f"The string attribute {shown(names[at])} is left out. List it under `nominal` to use it."
        for at in sorted(left_out)
    ]
    notes += [
        f"{shown(names[at])} is not among the @inputs, and is left out. List it under `keep` to "
        "use it."
        for at in sorted(unlisted)
    ]
    return Table(
        tuple(attributes),
        values,
        tuple(notes),
        declared=True,
        file_columns=names,
        left_out=tuple(names[at] for at in sorted(left_out)),
        targets=tuple(parser.listed.get("@output", ())),
    ).without(unused)


class _Parser:
    def __init__(self, where: str) -> None:
        self.where = where
        self.line = 0  # the last one read
        self.columns: list[Column] = []
        self.listed: dict[str, list[str]] = {}  # KEEL's @inputs and @outputs

    def header(self, pieces: Iterator[str]) -> tuple[list[Declaration], str]:
        """The attributes, and what follows `@data` in its piece."""
        declared: dict[str, Declaration] = {}
        for piece in pieces:
            offset = 0
            while offset < len(piece):
                end = piece.find("\n", offset) + 1 or len(piece)
                line, offset = piece[offset:end].strip(), end
                self.line += 1
                if line.lower().startswith("@relation") or not (words := tokens(line)):
                    continue
                if words[0].lower() == "@data" and declared:
                    if words[1:]:
                        raise LineError("a row follows @data. Start it on a new line.")
                    return list(declared.values()), piece[offset:]
                if (keyword := words[0].lower().removesuffix("s")) in ("@input", "@output"):
                    self.listed.setdefault(keyword, []).extend(listed_names(words, declared))
                    continue
                if words[0].lower() != "@attribute":
                    expected = "@attribute or @data" if declared else "@relation or @attribute"
                    raise LineError(f"expected {expected}, found {shown(words[0])}. Is it missing?")
                found = declaration(words[1:])
                if declared.setdefault(found.name, found) is not found:
                    raise LineError(f"a second attribute is named {shown(found.name)}. Rename it.")
        raise InputError(f"{self.where}: there is no @data line, and no rows. Is it cut short?")

    def unlisted(self, names: tuple[str, ...]) -> set[int]:
        """The columns that a KEEL file declares, but calls neither an input nor an output."""
        if not (self.listed.get("@input") and self.listed.get("@output")):
            return set()
        listed = {*self.listed["@input"], *self.listed["@output"]}
        return {at for at, name in enumerate(names) if name not in listed}

    def rows(self, pieces: Iterator[str]) -> np.ndarray:
        values = np.empty((0, len(self.columns)))
        for piece, lines in _batches(pieces):
            refuse_too_many(len(values) + lines, len(self.columns), self.where)
            part = plain_rows(piece, self.columns)
            if part is None:
                part = self._careful_rows(piece)
            else:
                self.line += lines
            start = len(values)
            values.resize((start + len(part), len(self.columns)), refcheck=False)  # in place
            values[start:] = part
        return values

    def _careful_rows(self, piece: str) -> np.ndarray:
        dense: dict[int, list[str]] = {}
        sparse: dict[int, SparseRow] = {}
        lines: list[int] = []
        for line in io.StringIO(piece):
            self.line += 1
            if not (words := tokens(line.rstrip("\n"))):
                continue
            words = _without_weight(words)
            if words[0] == "{":
                sparse[len(lines)] = self._sparse_row(words)
            elif len(words) == len(self.columns) and "{" not in words and "}" not in words:
                dense[len(lines)] = words
            else:
                raise LineError(
                    f"this row has {len(words)} values for {len(self.columns)} attributes. Write "
                    "? for a missing value, a point in decimals, and quotes around spaces."
                )
            lines.append(self.line)
        values = np.empty((len(lines), len(self.columns)))
        values[:] = [column.omitted() for column in self.columns]
        for row, (indices, numbers) in sparse.items():
            values[row, indices] = numbers
        if dense:
            values[list(dense)] = self._encoded(dense, lines)
        return values

    def _encoded(self, dense: dict[int, list[str]], lines: list[int]) -> np.ndarray:
        try:
            by_column = zip(self.columns, zip(*dense.values(), strict=True), strict=True)
            return np.array([column.encode_all(words) for column, words in by_column]).T
        except LineError:
            for row, words in dense.items():  # again by rows, to name the first bad line
                self.line = lines[row]
                for column, word in zip(self.columns, words, strict=True):
                    column.encode(word)
            raise

    def _sparse_row(self, words: list[str]) -> SparseRow:
        if words[-1] != "}" or len(words) % 2:
            raise LineError("a sparse row must be {INDEX VALUE, INDEX VALUE, ...}, on one line.")
        indices: list[int] = []
        for word in words[1:-1:2]:
            index = int(word) if word.isdecimal() and len(word) < 12 else -1
            if not (indices[-1] if indices else -1) < index < len(self.columns):
                raise LineError(
                    f"{shown(word)} is no valid index. Those of a sparse row must rise, "
                    f"from 0 to at most {len(self.columns) - 1}."
                )
            indices.append(index)
        pairs = zip(indices, words[2:-1:2], strict=True)
        return indices, [self.columns[index].encode(word) for index, word in pairs]


def _batches(pieces: Iterator[str]) -> Iterator[tuple[str, int]]:
    """Text and its number of lines. A piece of a wide file holds too few to be worth a pass."""
    held, lines = [], 0
    for piece in pieces:
        held.append(piece)
        lines += piece.count("\n")
        if lines >= _FEWEST_LINES:
            yield "".join(held), lines
            held, lines = [], 0
    if held:
        yield "".join(held), lines


def _without_weight(words: list[str]) -> list[str]:
    if len(words) < 4 or words[-1] != "}" or words[-3] != "{":
        return words
    # Even weights other than 1 change Weka's results too: J48 counts them as rows.
    if words[-2].partition(".")[0] != "1" or words[-2].partition(".")[2].strip("0"):
        raise LineError(
            f"this row has the instance weight {shown(words[-2])}, and weights are not "
            "supported. Remove them, or repeat rows in their place."
        )
    return words[:-3]
