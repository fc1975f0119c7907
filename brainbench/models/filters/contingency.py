"""Tables of weights by two nominal attributes, and their entropies in bits.

Gains often tie, and rounding then decides among them, so the sums run in Weka's order.
"""

import math

import numpy as np

from brainbench.compiled.jit import inlined, inner

LN2 = math.log(2)
_NOTHING = 1e-6  # a total weight below this is none
_X_LN_X = np.array([0.0] + [whole * math.log(whole) for whole in range(1, 2048)])


@inlined
def x_ln_x(weight: float) -> float:
    whole = np.int64(weight)
    if whole == weight and np.uint64(whole) < np.uint64(len(_X_LN_X)):
        return _X_LN_X[np.uint64(whole)]
    return weight * math.log(weight) if weight > 0 else 0.0


@inner
def column_entropy(table: np.ndarray) -> float:
    """Of the columns' totals."""
    terms = total = 0.0
    for column in range(table.shape[1]):
        weight = 0.0
        for row in range(len(table)):
            weight += table[row, column]
        terms -= x_ln_x(weight)
        total += weight
    return (terms + x_ln_x(total)) / (total * LN2) if total >= _NOTHING else 0.0


@inner
def conditional_entropy(table: np.ndarray) -> float:
    """Of the column, once the row is known."""
    terms = total = 0.0
    for row in range(len(table)):
        weight = 0.0
        for column in range(table.shape[1]):
            terms += x_ln_x(table[row, column])
            weight += table[row, column]
        terms -= x_ln_x(weight)
        total += weight
    return -terms / (total * LN2) if total >= _NOTHING else 0.0


@inner
def cross_tabulate(a: np.ndarray, b: np.ndarray, weights: np.ndarray, table: np.ndarray) -> None:
    """Add each row's weight to `table`, in which a missing value, -1, is the last."""
    for row in range(len(weights)):
        table[a[row], b[row]] += weights[row]


@inner
def spread_missing(table: np.ndarray, row_totals: np.ndarray, column_totals: np.ndarray) -> None:
    """Share the last row and column out among the others. The totals are scratch, of zeros."""
    rows, columns = table.shape[0] - 1, table.shape[1] - 1
    known_rows = known_columns = known_both = 0.0
    for row in range(rows + 1):
        for column in range(columns + 1):
            weight = table[row, column]
            row_totals[row] += weight
            column_totals[column] += weight
            known_rows += weight * (row < rows)
            known_columns += weight * (column < columns)
            known_both += weight * (row < rows and column < columns)
    if known_rows == 0 or known_columns == 0:
        return
    for row in range(rows):
        for column in range(columns):
            neither = table[row, column] / known_both * table[rows, columns] if known_both else 0.0
            table[row, column] += row_totals[row] / known_rows * table[rows, column]
            table[row, column] += column_totals[column] / known_columns * table[row, columns]
            table[row, column] += neither
        table[row, columns] = 0
    for column in range(columns + 1):
        table[rows, column] = 0
