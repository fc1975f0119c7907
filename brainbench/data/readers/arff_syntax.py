"""ARFF's words and its header, by Weka's rules."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from brainbench.data.readers.table import shown
from brainbench.errors import suggest

_WORD = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\x00- ,{}%'"]++"""
_TOKEN = re.compile(rf"""{_WORD}|%.*|[{{}}'"]""")
ONE_WORD = re.compile(rf"[ \t]*({_WORD})[ \t]*")
_NEEDS_CARE = re.compile(r"""[^!#$&(-z|~]""")  # anything but bare ASCII words and commas
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S",
    "s": "%S", "SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "E": "%a", "D": "%j",
    "DDD": "%j", "Z": "%z", "X": "%z", "XX": "%z", "XXX": "%z", "z": "%Z", "zzz": "%Z",
}  # fmt: skip


class LineError(Exception):
    """What is wrong with a line. The reader adds the file and the line's number."""


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: Literal["numeric", "nominal", "string", "date"]
    values: tuple[str, ...] = ()
    date_format: str = ""  # in Java's notation


def tokens(line: str) -> list[str]:
    """Words with their quotes, and braces. Any run of commas and blanks parts two words."""
    if not _NEEDS_CARE.search(line) and "" not in (found := line.split(",")):
        return found
    found = _TOKEN.findall(line)
    if found and found[-1][0] == "%":
        found.pop()
    if "'" in found or '"' in found:
        raise LineError("a quote is never closed. Close it, or write \\' inside a quoted value.")
    return found


def unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\([0-3][0-7]{2}|.)", _unescaped, token[1:-1])


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1], 8)) if len(match[1]) == 3 else _ESCAPES.get(match[1], match[1])


def declaration(words: list[str]) -> Declaration:
    """From the words after `@attribute`."""
    if not words:
        raise LineError("@attribute has no name. Write: @attribute NAME TYPE.")
    name = unquoted(words[0])
    if len(words) == 1:
        raise LineError(f"attribute {shown(name)} has no type. Put it on the same line.")
    kind, rest = unquoted(words[1]).lower(), words[2:]
    if kind == "{":
        return Declaration(name, "nominal", _values(name, rest))
    if kind.partition("[")[0] in ("numeric", "real", "integer"):  # a range may follow
        return Declaration(name, "numeric")
    if kind == "string":
        return Declaration(name, "string")
    if kind == "date":
        pattern = " ".join(map(unquoted, rest)) or "yyyy-MM-dd'T'HH:mm:ss"
        return Declaration(name, "date", date_format=pattern)
    if kind == "relational":
        raise LineError(f"{shown(name)} is relational, which no model takes. Flatten it first.")
    raise LineError(
        f"attribute {shown(name)} has the type {shown(words[1])}. Use numeric, string, date or "
        "a list in braces, and put quotes around a name that has spaces."
    )


def listed_names(words: list[str], declared: Collection[str]) -> list[str]:
    """The attributes on one of KEEL's lines `@inputs` and `@outputs`."""
    names = list(map(unquoted, words[1:]))
    for name in names:
        if name not in declared:
            advice = suggest(name, declared)
            raise LineError(f"{words[0]} names {shown(name)}, which is not declared. {advice}")
    return names


def _values(name: str, words: list[str]) -> tuple[str, ...]:
    if words[-1:] != ["}"] or "{" in words or "}" in words[:-1]:
        raise LineError(f"the values of {shown(name)} must be one list in braces, on one line.")
    values: dict[str, None] = {}
    for value in map(unquoted, words[:-1]):
        if value in values:
            raise LineError(f"{shown(name)} declares {shown(value)} twice. Remove one.")
        values[value] = None
    return tuple(values)


def strptime_format(java_format: str) -> str:
    def translated(match: re.Match[str]) -> str:
        if not match[1]:
            return "%%" if match[0] == "%" else match[0][1:-1].replace("%", "%%") or "'"
        if match[0] not in _JAVA_DATE:
            raise LineError(f"{match[0]!r} in a date format is not supported. Drop the column.")
        return _JAVA_DATE[match[0]]

    return re.sub(r"'[^']*'|%|([A-Za-z])\1*", translated, java_format)
