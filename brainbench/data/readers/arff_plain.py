"""The fast way through ARFF rows that are plain CSV. Anything else is left to the careful way."""

import re
from collections.abc import Callable

import numpy as np

from brainbench.data.readers.arff_columns import Column
from brainbench.data.readers.arff_syntax import ONE_WORD, LineError

_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
# numpy knows no mark for a missing value but NaN. These spellings of it can be undone in a word.
_AS_NAN = {"?": "+nAn", "<null>": "-nAn"}


class _Codes(dict[str, float]):
    """Each field's number. numpy calls no Python for a field that it has met before."""

    def __init__(self, column: Column) -> None:
        self._column = column

    def __missing__(self, field: str) -> float:
        written = field
        for mark, spelling in _AS_NAN.items():
            written = written.replace(spelling, mark)
        if not (word := ONE_WORD.fullmatch(written)):
            raise LineError
        return self.setdefault(field, self._column.encode(word[1]))


def plain_rows(text: str, columns: list[Column]) -> np.ndarray | None:
    """The rows, or None unless every field is one valid word."""
    text = _COMMENT_LINE.sub("", text) if "%" in text else text
    if not text or text.isspace() or ("A" in text and "nAn" in text):
        return None
    for mark, spelling in _AS_NAN.items():
        text = text.replace(mark, spelling) if mark[0] in text else text
    words: dict[int | str, Callable[[str], float]] = {
        at: _Codes(each).__getitem__ for at, each in enumerate(columns) if not each.is_numeric
    }
    try:
        values = np.loadtxt(
            text.split("\n"), delimiter=",", comments=None, converters=words, ndmin=2, encoding=None
        )
    except ValueError:  # which also wraps a converter's error
        return None
    return values if values.shape[1] == len(columns) and not np.isinf(values).any() else None
