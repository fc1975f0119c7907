"""Ids and time stamps that give the class away.

That a column predicts the class is no fault. Each rule first needs a sign, in the values, that they
were handed out and not measured.
"""

import math
import re

import numpy as np

from brainbench.data.leaks import names
from brainbench.data.leaks.column import FEWEST_ROWS, NEARLY_ALL, Agreement, Column, Leak

# How much a column must give away, as Cohen's kappa. The weaker the sign of an id, the more.
SOME, _MUCH, _MOST, _ALL = 0.3, 0.5, 0.75, 0.9
FEWEST_SUBJECTS = 4
_SOME_SUBJECTS = 10  # fewer values that nothing but their order marks as ids may be a scale
_MANY_SUBJECTS = 20  # more categories than a real attribute with a class for each tends to have
_DAY = 86_400_000
_RECENT = (6.3e8, 2.2e9)  # 1990 to 2040, in seconds since 1970
_DIGITS = re.compile(r"\d+")
_BOUND = re.compile(r"\d+(?:\.\d+)?")


def row_id(column: Column) -> Leak | None:
    """A row's id or time, where rows with neighbouring values have one class."""
    if len(column.distinct) < 2 or len(column.rows) < FEWEST_ROWS:
        return None
    order = None
    if column.labels:
        if not (_is_nearly_unique(column) and _is_numbered(column)):
            return None
        order = _natural_order(column)
        kind, needed = "a row id", SOME
    elif sign := _sign_of_row_id(column):
        kind, needed = sign
    else:
        return None
    agreement = column.agreement(order=order)
    if not agreement.reaches(needed) or _follows_time(column):
        return None
    ways_out = ("time", "drop") if kind == "a time stamp" else ("drop",)
    evidence = f"is {kind}: rows with neighbouring values have the same class {agreement}"
    return Leak(column.name, evidence, ways_out)


def _sign_of_row_id(column: Column) -> tuple[str, float] | None:
    if _holds_dates(column):
        if names.suggests_age(column.words):
            return None
        return "a time stamp", SOME if column.is_in_order else _MUCH
    if names.suggests_time(column.words) and column.is_in_order:
        return "a time stamp", _MUCH
    if not _is_nearly_unique(column):
        return None
    if column.is_whole and names.suggests_row_id(column.words, column.is_in_order):
        return "a row id", SOME
    if not (column.is_whole or column.is_in_order):
        return None
    # Each class may have its own block of numbers.
    steps = np.diff(column.values)[column.classes[1:] == column.classes[:-1]]
    if _counts_up(column) or _are_regular(steps):
        return "a row id", SOME
    if column.is_whole and column.is_in_order and not column.is_tie.any() and _are_even(steps):
        return "a row id", _ALL
    return None


def _is_nearly_unique(column: Column) -> bool:
    return len(column.distinct) >= NEARLY_ALL * len(column.rows)


def _holds_dates(column: Column) -> bool:
    """As the readers give dates, as Unix times in any unit, or as 20241231."""
    values = column.distinct
    low, high = values[0], values[-1]
    if any(_RECENT[0] <= low / unit and high / unit <= _RECENT[1] for unit in (1, 1e3, 1e6, 1e9)):
        # Revenues are as large, but spread more widely, and are no whole seconds in milliseconds.
        are_seconds = low > _RECENT[1] and not np.any(values % 1000)
        return high < 1.25 * low or are_seconds or names.mentions_time(column.words)
    if low >= 1900_01_01 and high <= 2100_12_31:
        return bool(np.all((values % 100 <= 31) & (values % 10_000 <= 1231)))
    return high - low >= _DAY and not np.any(values % _DAY)


def _counts_up(column: Column) -> bool:
    """Whether values crowd together without meeting.

    Measurements that often lie one step apart are equal at least half as often.
    """
    steps = np.diff(column.distinct)
    shortest = np.count_nonzero(steps < 1.2 * steps.min())
    return bool(shortest >= 15 + 10 * (len(column.rows) - len(column.distinct)))


def _are_regular(steps: np.ndarray) -> bool:
    """The steps between sorted measurements have a deviation at least as large as their mean."""
    if len(steps) < 10:
        return False
    return bool(steps.std() < min(0.75, 1 - 2.4 / math.sqrt(len(steps))) * steps.mean())


def _are_even(steps: np.ndarray) -> bool:
    """Whether a measurement's thin tails are absent, by Kolmogorov's test of uniformity."""
    if len(steps) < 90:  # too few to tell
        return False
    strays = np.cumsum(steps - steps.mean()) / steps.sum()
    return bool(np.abs(strays).max() < min(0.12, 1.7 / math.sqrt(len(steps))))


def _is_numbered(column: Column) -> bool:
    """Whether the texts are like P017 or 2024-03: a few forms that differ in their digits."""
    assert column.labels
    labels = [column.labels[int(code)] for code in column.distinct[:200]]
    forms = {_DIGITS.sub("0", label) for label in labels}
    is_code = all("0" in form and not re.search(r"[^\W\d]\s", form) for form in forms)
    return is_code and len(forms) * 4 <= len(labels) and not _are_bins(labels)


def _are_bins(labels: list[str]) -> bool:
    """As 10-19 and (1.5-2.5] are: each starts where another ends."""
    bounds = [list(map(float, _BOUND.findall(label))) for label in labels]
    starts = {each[0] for each in bounds if len(each) == 2}
    joined = [each[1] in starts or each[1] + 1 in starts for each in bounds if len(each) == 2]
    return len(starts) >= 0.7 * len(labels) and sum(joined) >= 0.7 * len(starts)


def _natural_order(column: Column) -> np.ndarray:
    """The rows by their text, with P9 before P10."""
    assert column.labels
    keys = [_DIGITS.sub(lambda digits: digits[0].zfill(20), label) for label in column.labels]
    ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    return np.argsort(ranks[column.values.astype(np.intp)], kind="stable")


def _follows_time(column: Column) -> bool:
    """Under `time`, a column that moves with it has only new values in the test rows."""
    if not column.dataset.time:
        return False
    steps = np.diff(column.dataset.time.values[column.rows])[~column.is_tie]
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) >= NEARLY_ALL)


def repeating_id(column: Column) -> Leak | None:
    """A subject's id, where rows with one value have one class."""
    fewest = max(FEWEST_SUBJECTS, int(np.count_nonzero(np.bincount(column.classes))) + 1)
    if len(column.distinct) < fewest or not (column.labels or column.is_whole):
        return None
    if _is_nearly_unique(column):
        return None
    ties = column.is_tie
    if start := column.dataset.test_start:  # only a subject on both sides of the split does harm
        tested = np.add.reduceat(column.rows >= start, column.starts, dtype=np.intp)
        ties = ties & np.repeat((tested > 0) & (tested < column.counts), column.counts)[1:]
    agreement = column.agreement(ties)
    if not agreement.reaches(SOME):
        return None
    needed: float | None
    if names.suggests_subject(column.words) and not _may_be_scale(column):
        needed = SOME if len(column.distinct) >= _SOME_SUBJECTS else _MUCH
    else:
        needed = _sign_of_text_id(column) if column.labels else _sign_of_numeric_id(column)
        # It must hold for the usual value, and not just for a crowded one, such as a pixel's 0.
        is_usual = column.counts <= 3 * np.median(column.counts)
        agreement = column.agreement(ties & np.repeat(is_usual, column.counts)[1:])
    if needed is None or not agreement.reaches(needed):
        return None
    evidence = (
        f"is an id that repeats, with {len(column.distinct):,} values in {len(column.rows):,} "
        f"rows: two rows with one value have the same class {agreement}"
    )
    return Leak(column.name, evidence, ("group", "drop"))


def _may_be_scale(column: Column) -> bool:
    """As a party id from 0 to 6 is: a few numbers, in any rows, with which the class drifts."""
    if column.labels or len(column.distinct) >= _SOME_SUBJECTS or _is_in_blocks(column):
        return False
    usual = column.crosstab.argmax(axis=1)
    is_pure = column.crosstab.max(axis=1).sum() == len(column.rows)
    return not is_pure and len(np.flatnonzero(np.diff(usual))) < len(set(usual))


def _sign_of_text_id(column: Column) -> float | None:
    subjects = len(column.distinct)
    if subjects >= _SOME_SUBJECTS and _is_numbered(column):
        return _MUCH if subjects >= _MANY_SUBJECTS or _is_in_blocks(column) else _MOST
    if subjects >= _MANY_SUBJECTS or (subjects >= _SOME_SUBJECTS and _is_in_blocks(column)):
        return _MOST
    return None


def _sign_of_numeric_id(column: Column) -> float | None:
    subjects, steps = len(column.distinct), np.diff(column.distinct)
    if subjects < _SOME_SUBJECTS:
        return None
    consecutive = np.mean(steps == 1) >= NEARLY_ALL
    listed = column.is_in_order and _is_in_blocks(column)
    # A measurement's class changes slowly with its value, so here only the counts can tell.
    if not _class_jumps(column):
        handed_out = _has_even_counts(column) and (listed or (consecutive and subjects > 31))
        return _MOST if handed_out or (listed and consecutive and subjects > 120) else None
    if _ties_are_duplicates(column):
        return None
    if consecutive:
        return _MUCH
    if listed:
        return _MOST
    low, high = column.distinct[[0, -1]]
    is_code = low >= 1000 and len(f"{low:.0f}") == len(f"{high:.0f}") and np.median(steps) > 10
    return _MOST if is_code and np.any(column.distinct % 5) else None


def _is_in_blocks(column: Column) -> bool:
    """Whether the rows of each value stand together in the file."""
    return bool(NEARLY_ALL * np.count_nonzero(column.steps_in_file) <= len(column.distinct))


def _class_jumps(column: Column) -> bool:
    """Whether the usual class changes from each value to the next, much as if by chance."""
    is_clear = column.crosstab.max(axis=1) >= 0.75 * column.counts  # not so near a threshold
    usual = column.crosstab[is_clear].argmax(axis=1)
    agreement = Agreement.of(usual[:-1], usual[1:])
    changes = np.count_nonzero(usual[:-1] != usual[1:])
    bands = np.count_nonzero(np.bincount(usual))
    return bool(changes > bands + 1 and 1 - agreement.observed > 0.6 * (1 - agreement.chance))


def _has_even_counts(column: Column) -> bool:
    """Whether rows are shared out more evenly than chance, with its Poisson counts, would."""
    dispersion = column.counts.var(ddof=1) / (column.counts.mean() - 1)
    # Wilson and Hilferty: the cube root of a chi-square over its degrees of freedom is normal.
    variance = 2 / 9 / (len(column.counts) - 1)
    return bool(dispersion < min(0.7, (1 - variance - 3 * math.sqrt(variance)) ** 3))


def _ties_are_duplicates(column: Column) -> bool:
    """Copied rows repeat every one of their measurements, and each with the same class."""
    ties = np.flatnonzero(column.is_tie)
    ties = ties[:: len(ties) // 200 + 1]
    first, second = column.dataset.X[column.rows[ties]], column.dataset.X[column.rows[ties + 1]]
    return bool(np.all((first == second) | np.isnan(first), axis=1).mean() > 0.3)
