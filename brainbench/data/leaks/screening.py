"""A quick look at a sample of rows, which clears most columns without sorting them whole."""

from collections.abc import Iterator

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.data.leaks.column import FEWEST_ROWS, Column, scrambled
from brainbench.data.leaks.ids import FEWEST_SUBJECTS, SOME

_SAMPLE = 256
_GLANCE = 32
_HUGE = 1e7  # from here on a number may be a date


def suspects(dataset: Dataset) -> Iterator[Column]:
    """The columns that the sample does not clear."""
    labelled = scrambled(len(dataset.y))
    labelled = labelled[dataset.y[labelled] >= 0]
    if len(labelled) < FEWEST_ROWS:
        return
    rows = _balanced(labelled, dataset.y[labelled])
    glance = dataset.X[rows[:: len(rows) // _GLANCE + 1]]
    suspect = _seem_in_order(dataset.X) | np.any(glance > _HUGE, axis=0)
    is_discrete = ~np.any(glance > np.floor(glance), axis=0)
    sample, classes = dataset.X[rows], dataset.y[rows]
    suspect |= _seem_to_follow_class(sample, classes)
    if is_discrete.any():
        suspect[is_discrete] |= _seem_to_tell_class(sample.T[is_discrete], classes)
    for at in np.flatnonzero(suspect).tolist():
        yield Column(dataset, at, labelled)


def _balanced(rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The first rows of each class, so that a rare one is seen too. They come class by class."""
    counts = np.bincount(classes)
    by_class = rows[np.argsort(classes.astype(np.min_scalar_type(len(counts))), kind="stable")]
    place_in_class = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return by_class[place_in_class < max(4, _SAMPLE // int(np.count_nonzero(counts)))]


def _seem_in_order(X: np.ndarray) -> np.ndarray:
    """Short steps miss a slow clock, and long ones a counter that often starts afresh."""
    stride = len(X) // _GLANCE + 1
    here = X[:-1:stride]
    found = np.zeros(X.shape[1], bool)
    for later, earlier in (X[1::stride], here), (here[1:], here[:-1]):
        rising, falling = (later > earlier).sum(axis=0), (later < earlier).sum(axis=0)
        found |= np.abs(rising - falling) >= 0.7 * (rising + falling) + 1
    return found


def _seem_to_follow_class(sample: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Whether a column changes between classes, and hardly within one."""
    same_class = classes[1:] == classes[:-1]
    changes = (sample[1:] > sample[:-1]) | (sample[1:] < sample[:-1])  # never at a missing value
    lowest, highest = np.fmin.reduce(sample), np.fmax.reduce(sample)
    others = np.minimum((sample > lowest).sum(axis=0), (sample < highest).sum(axis=0))
    is_tick = (lowest == highest) & np.isnan(sample).any(axis=0)
    return is_tick | (changes[same_class].sum(axis=0) + 0.5 < 0.3 * others)


def _seem_to_tell_class(columns: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Whether rows with equal whole numbers may have one class, or are too rare to say."""
    order = scrambled(len(classes))
    classes = classes[order]
    # One sort of numbers that hold both the value and the row is far quicker than an argsort.
    scale = 1 << len(classes).bit_length()
    keys = np.sort(columns[:, order] * scale + np.arange(len(classes)), axis=1)
    values = np.floor(keys / scale)
    rows = np.fmax(keys - values * scale, 0).astype(np.intp)
    ties, sorted_classes = values[:, 1:] == values[:, :-1], classes.take(rows, mode="clip")
    pairs = ties.sum(axis=1) + 1e-9
    agreeing = (ties & (sorted_classes[:, 1:] == sorted_classes[:, :-1])).sum(axis=1)
    shares = np.bincount(classes) / len(classes)
    chance = min(float(shares @ shares), 0.99)
    highest_kappa = (agreeing / pairs - chance) / (1 - chance) + 2 / np.sqrt(pairs)
    distinct = 1 + (values[:, 1:] > values[:, :-1]).sum(axis=1)
    return highest_kappa >= np.where(distinct < FEWEST_SUBJECTS, 0.9, SOME)
