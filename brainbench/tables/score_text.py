"""Scores as people write them: 85.3, "85,3", 85.3%, 85.3 ± 1.2, 94.73(5.30) v."""

import math
import re

import numpy as np

from brainbench.tables.sheet import Sheet

_NO_RESULT = re.compile(
    r"(|[-–—?]+|#?n/?a|n\.a\.|nan|null|none|missing|failed|skipped|timeout|unfinished|undefined"
    r"|#div/0!|-?inf(inity)?)",
    re.IGNORECASE,
)
_NUMBER = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
_SCORE = re.compile(
    rf"\**(?P<mean>[-+]?{_NUMBER})%?\**"
    rf"(?:\(?(?:±|\+/?-|\()(?P<deviation>{_NUMBER})%?\)?)?[v*•◦†]*"
)
_SPACE_INSIDE_NUMBER = re.compile(r"[\d.,]\s+\d")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LARGEST = 1e100  # squares and their sums stay finite


def read_scores(sheet: Sheet, column: int) -> tuple[np.ndarray, np.ndarray]:
    """A column's means and deviations. NaN stands for no result, and for no deviation."""
    texts = sheet.columns[column]
    try:
        means = np.array([text or "nan" for text in texts], float)
        deviations = np.full(len(texts), np.nan)
    except ValueError:
        has_points = any("." in text for text in texts)
        scores = [_score(sheet, row, column, has_points) for row in range(len(texts))]
        means, deviations = np.array(scores).T
    means[np.isinf(means)] = np.nan
    for row in np.flatnonzero(np.abs(means) > _LARGEST)[:1]:
        raise sheet.error(row, f"{texts[row]} is too large for a score. Correct it.")
    return means, deviations


def is_prose(sheet: Sheet, column: int) -> bool:
    """Whether a column holds words, such as remarks, and not one number."""
    texts = ["".join(text.split()) for text in sheet.columns[column]]
    has_words = not all(map(_NO_RESULT.fullmatch, texts))
    return has_words and not any(re.match(r"\W*\d", text) for text in texts)


def _score(sheet: Sheet, row: int, column: int, has_points: bool) -> tuple[float, float]:
    text = sheet.columns[column][row]
    compact = "".join(text.split()).replace("−", "-")
    if _NO_RESULT.fullmatch(compact):
        return math.nan, math.nan
    shown = f"{text[:40]!r} under {sheet.header[column]!r}"
    match = _SCORE.fullmatch(compact)
    if match is None or _SPACE_INSIDE_NUMBER.search(text):
        raise sheet.error(
            row,
            f"{shown} is not a score. Write it as 85.3 or 85.3 ± 1.2, leave it empty if there is "
            "no result, or remove the column if it holds no scores.",
        )
    if has_points and _MAYBE_THOUSANDS.fullmatch(match["mean"]):
        raise sheet.error(row, f"the comma of {shown} may mark decimals or thousands. Use a point.")
    mean, deviation = (float(part.replace(",", ".")) for part in match.groups("nan"))
    return mean, deviation
