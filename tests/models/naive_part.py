"""A slow, obvious, recursive PART. A rule is a path of (test, branch, share), and its counts."""

import numpy as np

from tests.models.naive_j48 import EPSILON, NaiveJ48, Node, bits


class NaivePART(NaiveJ48):
    def heaviest_leaf(self, weights, prune):
        """The rule of the partial tree on `weights`. Its path is empty if the tree is a leaf."""
        node = self.tested(weights)
        if not node.test:
            return [], node.counts
        parts, shares = self.divide(node.test, weights)
        waiting = [at for at, part in enumerate(parts) if part.sum() > self.min_leaf - EPSILON]
        waiting.sort(key=lambda at: round(bits(self.counts(parts[at])) / parts[at].sum(), 6))
        rules = {}
        for branch in waiting:
            rules[branch] = self.heaviest_leaf(parts[branch], prune)
            if rules[branch][0]:
                break
        else:
            as_leaves = sum(self.estimate(Node(None), part) for part in parts)
            if prune and self.estimate(Node(None), weights) < as_leaves + 0.1 + EPSILON:
                return [], node.counts
        branch = max(sorted(rules), key=lambda at: round(rules[at][1].sum(), 6))
        return [(node.test, branch, shares[branch]), *rules[branch][0]], rules[branch][1]

    def coverage(self, path, X):
        covered = np.ones(len(X))
        for test, branch, share in path:
            covered *= np.where(np.isnan(X[:, test[0]]), share, self.branches(test, X)[branch])
        return covered


def part(X, y, levels, n_classes, weights, tests, prune=True, **options):
    learner = NaivePART(X, y, levels, n_classes, **options)
    probabilities, left = np.zeros((len(tests), n_classes)), np.ones(len(tests))
    while weights.any():
        path, counts = learner.heaviest_leaf(weights, prune)
        uncovered = 1 - learner.coverage(path, X)
        weights = weights * uncovered * (uncovered > EPSILON)
        decided = left * learner.coverage(path, tests)
        probabilities += np.outer(decided, counts / counts.sum())
        left -= decided
    return probabilities
