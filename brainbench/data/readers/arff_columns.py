"""From the words of an ARFF column to its numbers."""

import math
import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from brainbench.data.dataset import Attribute
from brainbench.data.readers.arff_syntax import Declaration, LineError, strptime_format, unquoted
from brainbench.data.readers.dates import milliseconds
from brainbench.data.readers.table import nominal, shown


class Column:
    def __init__(self, declared: Declaration, *, used: bool) -> None:
        self.declared = declared
        self.used = used
        self.is_numeric = used and declared.kind == "numeric"
        self._codes = {value: code for code, value in enumerate(declared.values)}

    def attribute(self) -> Attribute:
        return nominal(self.declared.name, self._codes)

    def encode_all(self, words: Sequence[str]) -> np.ndarray:
        known = {word: self.encode(word) for word in dict.fromkeys(words)}
        return np.fromiter(map(known.__getitem__, words), float, len(words))

    def encode(self, word: str) -> float:
        if word == "?" or not self.used or (word == "<null>" and word not in self._codes):  # KEEL's
            return math.nan
        text = unquoted(word)
        if self.is_numeric:
            return self._number(text)
        if self.declared.kind == "date":
            return self._milliseconds(text)
        if self.declared.kind == "string":
            return self._codes.setdefault(text, len(self._codes))
        if text not in self._codes:
            raise LineError(
                f"{shown(text)} is not a declared value of {shown(self.declared.name)}. "
                "Correct it, or add it to the attribute's list."
            )
        return self._codes[text]

    def omitted(self) -> float:
        """What a sparse row means by leaving this column out."""
        return math.nan if self.declared.kind == "nominal" and not self._codes else 0.0

    def _number(self, text: str) -> float:
        try:
            number = math.inf if "_" in text else float(text)
        except ValueError:
            number = math.inf
        if math.isinf(number):
            raise LineError(
                f"{shown(text)} in the numeric attribute {shown(self.declared.name)} is not a "
                "finite number. Correct it, or write ? for a missing value."
            )
        return number

    def _milliseconds(self, text: str) -> float:
        try:
            moment = datetime.strptime(text, strptime_format(self.declared.date_format))
        except (ValueError, re.error):
            raise LineError(
                f"{shown(text)} in {shown(self.declared.name)} is not a date of the form "
                f"{shown(self.declared.date_format)}. Correct it, or write ?."
            ) from None
        return milliseconds(moment)
