"""RandomTree, RandomForest, REPTree and DecisionStump, written for reading.

`rows` maps each row to its weight, in the order in which sums run. Sums are plain loops, since
Python's own `sum` corrects its rounding and Weka's does not.
"""

import math
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np

from tests.models.naive_ensembles import draws
from tests.models.naive_jrip import shuffled
from tests.models.naive_mlp import JavaRandom
from tests.models.naive_recall import quicksort
from tests.models.naive_row_text import row_hash

EPSILON = 1e-6


def total(numbers):
    return reduce(add, numbers, 0.0)


def g(x):
    return x * math.log(x) if x > 0 else 0.0


def before(table):
    columns = [total(column) for column in table.T]
    return total([*(-g(each) for each in columns), g(total(columns))]) / (
        total(columns) * math.log(2)
    )


def after(table):
    terms = [term for line in table for term in (*map(g, line), -g(total(line)))]
    return -total(terms) / (total(map(total, table)) * math.log(2))


def weka_sorted(rows, column):
    order = list(rows)
    quicksort(order, np.nan_to_num(column, nan=np.inf).tolist(), 0, len(order) - 1)
    return {row: rows[row] for row in order}


def tabled(data, rows, line_of, n_lines):
    table = np.zeros((n_lines, data.n_classes))
    for row, weight in rows.items():
        table[line_of(row), data.y[row]] += weight
    return table


def cuts(data, known, column, table):
    """The threshold and the table of every gap between sorted rows."""
    table, order = table.copy(), list(known)
    for row, above in pairwise(order):
        table[:2, data.y[row]] += known[row], -known[row]
        if column[row] < column[above]:
            yield (column[row] + column[above]) / 2, table.copy()


@dataclass
class Node:
    counts: np.ndarray
    attribute: int = 0
    threshold: float | None = None
    shares: list = field(default_factory=list)
    children: list = field(default_factory=list)

    def ways(self, values):
        """Each branch that a row takes, and the share of it that goes there."""
        value = values[self.attribute]
        if np.isnan(value):
            return [(branch, share) for branch, share in enumerate(self.shares) if share > 0]
        return [(int(value if self.threshold is None else value >= self.threshold), 1)]

    def answer(self, values, inherited=None):
        own = self.counts / total(self.counts) if self.counts.any() else inherited
        if not self.children:
            return own
        return total(
            share * self.children[at].answer(values, own) for at, share in self.ways(values)
        )

    def rows_of(self, branch, data, rows):
        ways = {row: dict(self.ways(data.X[row])) for row in rows}
        return {row: ways[row][branch] * rows[row] for row in rows if branch in ways[row]}


def judge(data, rows, attribute):
    """The gain, threshold, shares and completed table. Numeric rows come sorted."""
    column, levels, threshold = data.X[:, attribute], data.levels[attribute], None
    known = {row: weight for row, weight in rows.items() if not np.isnan(column[row])}
    if total(known.values()) < EPSILON:
        return 0, None, None, None
    table = tabled(data, known, lambda row: int(column[row]) if levels else 1, levels or 2)
    if not levels:
        start, offers = before(table), cuts(data, known, column, table)
        threshold, table = max(offers, key=lambda cut: start - after(cut[1]), default=(0, table))
    shares = np.array([total(line) / total(map(total, table)) for line in table])
    for row in (row for row in rows if row not in known):
        table[:, data.y[row]] += shares * rows[row]
    return before(table) - after(table), threshold, shares, table


def is_leaf(counts, min_leaf, depth):
    return total(counts) < 2 * min_leaf or abs(total(counts) - max(counts)) < EPSILON or depth == 0


def random_tree(data, rows, seed, attributes=None, min_leaf=1, max_depth=-1, random_ties=False):
    deck = list(range(len(data.levels)))
    random = JavaRandom(seed + row_hash(data, list(rows)[JavaRandom(seed).below(len(rows))]))

    def grow(rows, counts, depth):
        if is_leaf(counts, min_leaf, depth):
            return Node(counts)
        offers = {}
        for last in reversed(range(len(deck))):
            place = random.below(last + 1)
            deck[place], deck[last] = deck[last], deck[place]
            if not data.levels[deck[last]]:
                rows = weka_sorted(rows, data.X[:, deck[last]])
            offers[deck[last]] = judge(data, rows, deck[last])
            is_enough = len(offers) >= (attributes or int(math.log2(len(deck))) + 1)
            if is_enough and max(offer[0] for offer in offers.values()) > EPSILON:
                break
        best = max(offers if random_ties else sorted(offers), key=lambda each: offers[each][0])
        gain, threshold, shares, table = offers[best]
        node = Node(counts, best, threshold, shares)
        for branch, line in enumerate(table if gain > EPSILON else ()):
            node.children.append(grow(node.rows_of(branch, data, rows), line, depth - 1))
        return node

    return grow(rows, tabled(data, rows, lambda row: 0, 1)[0], max_depth).answer


def random_forest(data, rows, seed, trees, bag_percent=100, **params):
    words, members = JavaRandom(seed), []
    for number in range(trees):
        size = int(len(rows) * (bag_percent / 100))
        drawn = draws(JavaRandom(seed + number), list(rows.values()), size)
        bag = {row: drawn.count(place) for place, row in enumerate(rows) if place in drawn}
        members.append(random_tree(data, bag, (words.bits(32) ^ 2**31) - 2**31, **params))
    return lambda values: total(member(values) for member in members) / trees


def grouped_by_class(order, y):
    settled = 0
    while settled < len(order):
        label = y[order[settled]]
        for place in range(settled, len(order)):
            if y[order[place]] == label:
                order[settled], order[place] = order[place], order[settled]
                settled += 1
    return order


def prune_by(node, data, held, label):
    """Return the errors of what is left, and add the held-out rows to it."""
    label = node.counts.argmax() if node.counts.any() else label
    errors = total(weight for row, weight in held.items() if data.y[row] != label)
    node.counts = node.counts + tabled(data, held, lambda row: 0, 1)[0]
    below = total(
        prune_by(child, data, node.rows_of(branch, data, held), label)
        for branch, child in enumerate(node.children)
    )
    if node.children and below < errors:
        return below
    node.children = []
    return errors


def rep_tree(data, rows, seed, min_leaf=2, folds=3, prune=True, max_depth=-1):
    random = JavaRandom(seed)
    dealt = grouped_by_class(shuffled(random, rows), data.y)
    order = [row for part in range(int(prune), folds) for row in dealt[part::folds]]
    growing = {row: rows[row] for row in (shuffled(random, order) if prune else order)}
    orders = [
        growing if levels else weka_sorted(growing, column)
        for column, levels in zip(data.X.T, data.levels, strict=True)
    ]

    def grow(rows, counts, depth):
        if is_leaf(counts, min_leaf, depth):
            return Node(counts)
        offers = [
            judge(data, {row: rows[row] for row in order if row in rows}, attribute)
            for attribute, order in enumerate(orders)
        ]
        best = int(np.argmax([offer[0] for offer in offers]))
        gain, threshold, shares, table = offers[best]
        node = Node(counts, best, threshold, shares)
        if gain > EPSILON and sum(total(line) >= min_leaf for line in table) >= 2:
            for branch, line in enumerate(table):
                node.children.append(grow(node.rows_of(branch, data, rows), line, depth - 1))
        return node

    root = grow(growing, tabled(data, growing, lambda row: 0, 1)[0], max_depth)
    if prune:
        prune_by(root, data, {row: rows[row] for row in dealt[::folds]}, 0)
    return root.answer


def decision_stump(data, rows, seed):
    """It tries every test afresh, so it may break an exact tie otherwise than Weka."""

    def branch(value, point, levels):
        return 2 if np.isnan(value) else int(value != point if levels else value > point)

    tests = []
    for attribute, (column, levels) in enumerate(zip(data.X.T, data.levels, strict=True)):
        values = np.unique([column[row] for row in rows if not np.isnan(column[row])])
        for point in range(levels) if levels else (values[1:] + values[:-1]) / 2:
            lines = [branch(value, point, levels) for value in column]
            tests.append((tabled(data, rows, lines.__getitem__, 3), attribute, point, levels))
    table, attribute, point, levels = min(tests, key=lambda test: round(after(test[0]), 12))
    third = table[2] if table[2].any() else table.sum(axis=0)
    lines = [line if line.any() else third for line in table]
    return lambda values: (line := lines[branch(values[attribute], point, levels)]) / line.sum()
