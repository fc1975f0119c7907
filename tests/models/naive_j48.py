"""A slow, obvious, recursive J48. A node's rows are a weight for every training row."""

import math
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np
from scipy.special import ndtri, xlogy

EPSILON = 1e-6


def bits(weights):
    return (xlogy(sum(weights), sum(weights)) - xlogy(weights, weights).sum()) / math.log(2)


def is_lost(column):
    close = [high <= low + 1e-5 for low, high in pairwise(np.unique(column[~np.isnan(column)]))]
    return any(key and len(list(stretch)) > len(close) / 4 for key, stretch in groupby(close))


@dataclass
class Node:
    counts: np.ndarray
    test: tuple | None = None  # an attribute, and a threshold or None
    children: list = field(default_factory=list)
    shares: np.ndarray | None = None


class NaiveJ48:
    def __init__(
        self,
        X,
        y,
        levels,
        n_classes,
        confidence=0.25,
        min_leaf=2,
        raise_subtrees=True,
        absolute_tolerance=False,
    ):
        self.X, self.y, self.levels, self.n_classes = X, y, levels, n_classes
        self.confidence, self.min_leaf = float(np.float32(confidence)), min_leaf
        self.raise_subtrees = raise_subtrees
        self.gaps = [0 if is_lost(column) and not absolute_tolerance else 1e-5 for column in X.T]

    def counts(self, weights):
        return np.bincount(self.y, weights, self.n_classes)

    def branches(self, test, X):
        attribute, threshold = test
        if threshold is None:
            return [X[:, attribute] == value for value in range(self.levels[attribute])]
        return [X[:, attribute] <= threshold, X[:, attribute] > threshold]

    def divide(self, test, weights):
        parts = [weights * taken for taken in self.branches(test, self.X)]
        totals = np.sum(parts, axis=1)
        shares = totals / totals.sum() if totals.sum() else np.full(len(parts), 1 / len(parts))
        unknown = weights * np.isnan(self.X[:, test[0]])
        return [part + share * unknown for part, share in zip(parts, shares, strict=True)], shares

    def judge(self, test, weights):
        """The gain, and the weight of each branch."""
        table = np.array([self.counts(weights * taken) for taken in self.branches(test, self.X)])
        return (bits(table.sum(axis=0)) - sum(map(bits, table))) / weights.sum(), table.sum(axis=1)

    def offer(self, attribute, weights):
        if self.levels[attribute]:
            gain, sizes = self.judge((attribute, None), weights)
            usable = (sizes > self.min_leaf - EPSILON).sum() >= 2
            return (gain, sizes, (attribute, None)) if usable else None
        column = self.X[:, attribute]
        known = (weights > 0) & ~np.isnan(column)
        side = 0.1 * weights[known].sum() / self.n_classes
        side = self.min_leaf if side <= self.min_leaf else min(side, 25)
        best, n_cuts = (0, None, None), 0
        for low, high in pairwise(np.unique(column[known])):
            test = attribute, column[column <= (low + high) / 2].max()
            gain, sizes = self.judge(test, weights)
            if low + self.gaps[attribute] < high and sizes.min() > side - EPSILON:
                n_cuts += 1
                best = (gain, sizes, test) if gain > best[0] + EPSILON else best
        gain = best[0] - math.log2(max(n_cuts, 1)) / weights.sum()
        return (gain, *best[1:]) if gain > EPSILON else None

    def tested(self, weights):
        """A node with its best test, if it has one, and no children yet."""
        node = Node(self.counts(weights))
        total = weights.sum()
        if total < 2 * self.min_leaf - EPSILON or total - node.counts.max() < EPSILON:
            return node
        offers = [offer for a in range(len(self.levels)) if (offer := self.offer(a, weights))]
        many = self.levels > 0.3 * len(self.y) - EPSILON
        gains = [gain for gain, _, test in offers if many.all() or not many[test[0]]]
        best = 0
        for gain, sizes, test in offers if gains else []:
            ratio = gain * total / bits(np.append(sizes, max(total - sizes.sum(), 0)))
            if gain >= np.mean(gains) - 1e-3 and ratio > best + EPSILON:
                best, node.test = ratio, test
        return node

    def grow(self, weights):
        node = self.tested(weights)
        if node.test:
            parts, node.shares = self.divide(node.test, weights)
            node.children = [self.grow(part) for part in parts]
        return node

    def training_errors(self, node):
        own = node.counts.sum() - node.counts.max()
        return sum(map(self.training_errors, node.children)) if node.children else own

    def collapse(self, node):
        if self.training_errors(node) >= self.training_errors(Node(node.counts)) - 1e-3:
            node.children = []
        for child in node.children:
            self.collapse(child)

    def added_errors(self, total, errors):
        if errors < 1:
            base = total * (1 - self.confidence ** (1 / total))
            return base + errors * (self.added_errors(total, 1) - base)
        if errors + 0.5 >= total:
            return max(total - errors, 0)
        rate, z = (errors + 0.5) / total, ndtri(1 - self.confidence)
        spread = z * math.sqrt(rate * (1 - rate) / total + z**2 / (4 * total**2))
        return total * (rate + z**2 / (2 * total) + spread) / (1 + z**2 / total) - errors

    def estimate(self, node, weights):
        if node.children:
            return sum(map(self.estimate, node.children, self.divide(node.test, weights)[0]))
        total = weights.sum()
        errors = total - self.counts(weights).max()
        return errors + self.added_errors(total, errors) if total >= EPSILON else 0

    def prune(self, node, weights):
        leaf = Node(self.counts(weights))
        if not node.children:
            return leaf
        parts, shares = self.divide(node.test, weights)
        node = Node(leaf.counts, node.test, list(map(self.prune, node.children, parts)), shares)
        sizes = np.sum(parts, axis=1)
        heaviest = node.children[np.flatnonzero(sizes > sizes.max() - EPSILON)[-1]]
        as_leaf, as_tree = self.estimate(leaf, weights), self.estimate(node, weights)
        as_branch = self.estimate(heaviest, weights) if self.raise_subtrees else math.inf
        if as_leaf < min(as_tree, as_branch) + 0.1 + EPSILON:
            return leaf
        return self.prune(heaviest, weights) if as_branch < as_tree + 0.1 + EPSILON else node

    def distribution(self, node, row, laplace):
        if node.children and np.isnan(row[node.test[0]]):
            return sum(
                share * self.distribution(child, row, laplace)
                for share, child in zip(node.shares, node.children, strict=True)
                if child.counts.sum() >= EPSILON
            )
        if node.children:
            child = node.children[np.argmax(self.branches(node.test, row[None]))]
            if child.counts.sum() >= EPSILON:
                return self.distribution(child, row, laplace)
        return (node.counts + laplace) / (node.counts + laplace).sum()


def j48(X, y, levels, n_classes, tests, prune=True, laplace=False, **options):
    learner, weights = NaiveJ48(X, y, levels, n_classes, **options), np.ones(len(y))
    tree = learner.grow(weights)
    learner.collapse(tree)
    if prune:
        tree = learner.prune(tree, weights)
    return np.array([learner.distribution(tree, row, laplace) for row in tests])
