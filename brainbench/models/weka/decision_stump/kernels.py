"""Finding the one test that leaves least entropy. Missing values are a third branch."""

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.compiled.quicksort import ROW_BITS
from brainbench.models.columns import SortedColumns
from brainbench.models.filters.contingency import conditional_entropy
from brainbench.models.trees.by_gain.sorting import Sorting, Ties, sort_rows
from brainbench.models.trees.by_gain.weighted import Weighing, best_cut, copy_table, tabulate


@inlined
def _best_value(counts: np.ndarray, trial: np.ndarray, table: np.ndarray) -> tuple[int, float]:
    """The value to set against the rest, and the entropy left. `table` ends as its own."""
    least, chosen, known = np.inf, 0, counts[-1]  # the last line ends as the total of the others
    for label in range(counts.shape[1]):
        trial[2, label], known[label] = counts[-1, label], 0
        for value in range(len(counts) - 1):
            known[label] += counts[value, label]
    for value in range(len(counts) - 1):
        for label in range(counts.shape[1]):
            trial[0, label] = counts[value, label]
            trial[1, label] = known[label] - counts[value, label]
        entropy = conditional_entropy(trial)
        if entropy < least:
            least, chosen = entropy, value
            copy_table(trial, table)
    return chosen, least


@inner
def find_test(
    columns: SortedColumns,
    levels: np.ndarray,
    scratch: tuple[Sorting, Ties, Weighing, np.ndarray],
    order: np.ndarray,
    is_weighted: bool,
    best: np.ndarray,
) -> tuple[int, float]:
    """Its attribute, and its value or threshold. `order` holds the rows; `best` gets its table.

    Where no row misses the value, the third branch gets all the rows.
    """
    sorting, ties, weighing, tables = scratch
    table, totals = tables[:3], tables[3]
    least, chosen, point = np.inf, 0, 0.0
    for attribute in range(len(levels)):
        ranks, n_values = columns.ranks[attribute], levels[attribute]
        counts = weighing.table[: n_values + 1] if n_values else table
        n_missing = tabulate(weighing, order, ranks, counts, n_values > 0)
        if n_values:
            own, entropy = _best_value(counts, weighing.trial, table)
            copy_table(counts[-1:], tables[3:])
        else:
            copy_table(table[1:2], tables[3:])
            values = columns.distinct[columns.bounds[attribute] : columns.bounds[attribute + 1]]
            sort_rows(sorting, ties, order, ranks, len(values), is_weighted)
            place, gain = best_cut(weighing, order[: len(order) - n_missing], table, 0.0)
            own, entropy = 0.0, -gain
            if place:
                below, above = ranks[order[place - 1] & ROW_BITS], ranks[order[place] & ROW_BITS]
                own = values[below] / 2 + values[above] / 2
        if entropy < least or attribute == 0:
            least, chosen, point = entropy, attribute, own
            copy_table(table, best)
            for label in range(0 if n_missing else len(totals)):
                best[2, label] = totals[label]
    return chosen, point
