"""Sets of a dataset's rows, as one bit a row. RIPPER weighs the same rules over and over."""

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.weka.jrip.search import Search, holds


@inlined
def _size(word: int) -> int:
    """Its set bits. LLVM knows this idiom, and uses the processor's instruction."""
    bits = np.uint64(word)
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@inlined
def lowest(word: int) -> int:
    """The place of its lowest set bit."""
    return _size((word & -word) - 1)


@inlined
def has(rows: np.ndarray, row: int) -> int:
    return (rows[np.uint64(row >> 6)] >> (row & 63)) & 1


@inlined
def add(rows: np.ndarray, row: int, member: bool) -> None:
    rows[np.uint64(row >> 6)] |= np.int64(member) << (row & 63)


@inner
def clear(rows: np.ndarray) -> None:
    for word in range(len(rows)):
        rows[word] = 0


@inner
def copy(rows: np.ndarray, into: np.ndarray) -> None:
    for word in range(len(rows)):
        into[word] = rows[word]


@inner
def remove(rows: np.ndarray, others: np.ndarray) -> None:
    for word in range(len(rows)):
        rows[word] &= ~others[word]


@inner
def narrow(search: Search, test: np.void, rows: np.ndarray) -> None:
    """Keep those that pass `test`."""
    for word in range(len(rows)):
        if rows[word]:
            ranks, passing = (
                search.ranks[test["attribute"], 64 * word : 64 * word + 64],
                np.int64(0),
            )
            for bit in range(len(ranks)):
                passing |= np.int64(holds(test, ranks[bit])) << bit
            rows[word] &= passing


@inner
def weigh_common(
    rows: np.ndarray, others: np.ndarray, positives: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    """The positive and the total weight of the rows in both. `weights` is empty if all are 1."""
    if len(weights) == 0:
        n_positive = n_rows = 0
        for word in range(len(rows)):
            n_positive += _size(rows[word] & others[word] & positives[word])
            n_rows += _size(rows[word] & others[word])
        return float(n_positive), float(n_rows)
    positive = total = 0.0
    for word in range(len(rows)):
        both = rows[word] & others[word]
        while both:
            row = 64 * word + lowest(both)
            positive += weights[np.uint64(row)] * has(positives, row)
            total += weights[np.uint64(row)]
            both &= both - 1
    return positive, total
