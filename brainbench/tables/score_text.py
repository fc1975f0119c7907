"""Scores as people write them: 85.3, "85,3", 85.3%, 85.3 ± 1.2, 94.73(5.30) v."""

import math
import re
from typing import NamedTuple

import numpy as np

from brainbench.data.readers.cells import is_no_number, plain_numbers, read_number

UNREADABLE = math.inf  # outside every range; a table's own "inf" is no result

_FAILURE = re.compile(
    r"[-–—?]+|failed|skipped|timeout|unfinished|undefined|#div/0!|-?inf(inity)?", re.IGNORECASE
)
_SCORE = re.compile(r"\**([^±(*]+?)[\s*]*(?:\(?(?:±|\+/?-|\()([^)]+?)\)?)?[\sv*•◦†]*")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}\b")
_LARGEST = 1e100  # squares and their sums stay finite


class Scores(NamedTuple):
    """A column's numbers. NaN stands for no result, and for no deviation."""

    means: np.ndarray
    deviations: np.ndarray

    @property
    def is_text(self) -> bool:
        return bool(np.isinf(self.means).sum() > np.isfinite(self.means).sum())

    @property
    def has_fractions(self) -> bool:
        return not self.is_text and bool(np.any(self.means[np.isfinite(self.means)] % 1))


def read_scores(texts: list[str]) -> Scores:
    means, deviations = plain_numbers(texts, "."), np.full(len(texts), np.nan)
    if means is None:
        has_points = any("." in text for text in texts)
        known = {text: _score(text, has_points) for text in set(texts)}
        means, deviations = np.array([known[text] for text in texts]).T
    return Scores(np.where(np.abs(means) > _LARGEST, UNREADABLE, means), deviations)


def is_prose(texts: list[str]) -> bool:
    """Whether a column holds words, such as remarks, and not one number."""
    words = [text for text in set(texts) if not _is_no_result(text)]
    return bool(words) and not any(re.match(r"\W*\d", text) for text in words)


def diagnosis(text: str) -> str:
    """Why a cell is unreadable, and what to do."""
    if _MAYBE_THOUSANDS.match(text):
        return "has a comma that may mark decimals or thousands. Use a point."
    if read_number(text, ".") is not None:
        return "is too large for a score. Correct it."
    return "is not a score. Write it as 85.3 or 85.3 ± 1.2, or leave it empty for no result."


def _is_no_result(text: str) -> bool:
    return is_no_number(text) or bool(_FAILURE.fullmatch(text))


def _score(text: str, has_points: bool) -> tuple[float, float]:
    if _is_no_result(text):
        return math.nan, math.nan
    match = _SCORE.fullmatch(text)
    if not match or (has_points and _MAYBE_THOUSANDS.match(text)):
        return UNREADABLE, math.nan
    mean, deviation = (
        read_number(part.strip(), "." if "." in part else ",") if part else math.nan
        for part in match.groups()
    )
    return (UNREADABLE, math.nan) if mean is None or deviation is None else (mean, deviation)
