"""Scores as people write them: 85.3, "85,3", 85.3%, 85.3 ± 1.2, 94.73(5.30) v."""

import math
import re

import numpy as np

from brainbench.data.readers.cells import is_no_number, plain_numbers, read_number
from brainbench.tables.sheet import Sheet

_FAILURE = re.compile(
    r"[-–—?]+|failed|skipped|timeout|unfinished|undefined|#div/0!|-?inf(inity)?", re.IGNORECASE
)
_SCORE = re.compile(
    r"\**(?P<mean>[^±(*]+?)[\s*]*(?:\(?(?:±|\+/?-|\()(?P<deviation>[^)]+?)\)?)?[\sv*•◦†]*"
)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LARGEST = 1e100  # squares and their sums stay finite


def read_scores(sheet: Sheet, column: int) -> tuple[np.ndarray, np.ndarray]:
    """A column's means and deviations. NaN stands for no result, and for no deviation."""
    texts = sheet.columns[column]
    means, deviations = plain_numbers(texts, "."), np.full(len(texts), np.nan)
    if means is None:
        has_points = any("." in text for text in texts)
        scores = [_score(sheet, row, column, has_points) for row in range(len(texts))]
        means, deviations = np.array(scores).T
    for row in np.flatnonzero(np.abs(means) > _LARGEST)[:1]:
        raise sheet.error(row, f"{texts[row]} is too large for a score. Correct it.")
    return means, deviations


def is_prose(sheet: Sheet, column: int) -> bool:
    """Whether a column holds words, such as remarks, and not one number."""
    texts = [text for text in sheet.columns[column] if not _is_no_result(text)]
    return bool(texts) and not any(re.match(r"\W*\d", text) for text in texts)


def _is_no_result(text: str) -> bool:
    return is_no_number(text) or bool(_FAILURE.fullmatch(text))


def _score(sheet: Sheet, row: int, column: int, has_points: bool) -> tuple[float, float]:
    text = sheet.columns[column][row]
    if _is_no_result(text):
        return math.nan, math.nan
    shown = f"{text[:40]!r} under {sheet.header[column]!r}"
    match = _SCORE.fullmatch(text)
    parts = [part.strip() for part in match.groups() if part] if match else [""]
    numbers = [read_number(part, "." if "." in part else ",") for part in parts]
    if None in numbers:
        raise sheet.error(
            row,
            f"{shown} is not a score. Write it as 85.3 or 85.3 ± 1.2, leave it empty if there is "
            "no result, or remove the column if it holds no scores.",
        )
    if has_points and _MAYBE_THOUSANDS.fullmatch(parts[0]):
        raise sheet.error(row, f"the comma of {shown} may mark decimals or thousands. Use a point.")
    return (*numbers, math.nan)[:2]
