"""A slow, obvious RIPPER. A rule is a list of (attribute, comparison, value); rows are lists."""

from operator import eq, ge, le

import numpy as np

from tests.models.naive_mlp import JavaRandom
from tests.models.naive_recall import quicksort

EPSILON = 1e-6


def shuffled(random, rows):
    rows = list(rows)
    for last in reversed(range(1, len(rows))):
        other = random.below(last + 1)
        rows[last], rows[other] = rows[other], rows[last]
    return rows


def lg(number):
    return np.log(number) / np.log(2)


def subset(size, chosen, chance):
    if size == 0:
        return 0
    return (-chosen * lg(chance) if chance > EPSILON else 0) - (size - chosen) * lg(1 - chance)


def covers(rule, values):
    return all(compare(values[attribute], value) for attribute, compare, value in rule)


class NaiveJRip:
    def __init__(self, data, random, folds=3, min_weight=2, prune=True, check_error_rate=True):
        X, self.y, self.levels, n_classes, self.weights = data
        self.X, self.random, self.folds, self.min_weight = X.tolist(), random, folds, min_weight
        self.prunes, self.checks = prune, check_error_rate
        self.totals = np.bincount(self.y, self.weights, n_classes)
        word = (random.bits(32) ^ 2**31) - 2**31
        self.classes = shuffled(JavaRandom(word), range(n_classes))
        quicksort(self.classes, self.totals, 0, n_classes - 1)
        distinct = [len(set(column[~np.isnan(column)])) for column in X.T]
        self.n_conditions = np.where(self.levels, self.levels, 2 * np.array(distinct)).sum()

    def covered(self, rule, rows):
        return [row for row in rows if covers(rule, self.X[row])]

    def left(self, rules, rows):
        return [row for row in rows if not any(covers(rule, self.X[row]) for rule in rules)]

    def weigh(self, rows):
        weights = self.weights[rows]
        return weights[self.y[rows] == self.label].sum(), weights.sum()

    def deal(self, rows):
        if not self.prunes:
            return rows, rows, []
        by_class = [[row for row in rows if self.y[row] == label] for label in self.classes]
        joined = [row for own in by_class for row in shuffled(self.random, own)]
        dealt = [row for fold in range(self.folds) for row in joined[fold :: self.folds]]
        cut = len(rows) * (self.folds - 1) // self.folds
        return dealt, dealt[:cut], dealt[cut:]

    def grow(self, rule, rows):
        rows = self.covered(rule, rows)
        positive, total = self.weigh(rows)
        precision, best = (positive + 1) / (total + 1), (0, None, 0)
        for attribute, levels in enumerate(self.levels if precision < 1 - EPSILON else []):
            column = np.array([self.X[row][attribute] for row in rows])
            for value in np.unique(column[~np.isnan(column)]):
                for compare in [eq] if levels else [ge, le]:
                    positive, total = self.weigh(np.array(rows)[compare(column, value)])
                    gain = positive * (lg((positive + 1) / (total + 1)) - lg(precision))
                    if gain > best[0]:
                        best = gain, (attribute, compare, value), positive
        if best[1] is None or best[2] < self.min_weight - EPSILON:
            return rule
        return self.grow([*rule, best[1]], rows)

    def prune(self, rule, rows, by_accuracy):
        if not rows:
            return rule
        all_positive, everything = self.weigh(rows)
        worths = []
        for size in range(len(rule) + 1):
            positive, total = self.weigh(self.covered(rule[:size], rows))
            right = positive + (everything - all_positive) - (total - positive)
            plain = (positive + 1) / (total + 2)
            worths.append(right / everything if by_accuracy and size else plain)
        return rule[: np.argmax(worths)]

    def rule_length(self, rule):
        if not rule:
            return 0
        size, possible = len(rule), self.n_conditions
        naming = lg(size) + (2 * lg(lg(size)) if size > 1 else 0)
        return (naming + subset(possible, size, size / possible)) / 2

    def owned(self, rules):
        """The positive and the total weight that each rule is first to cover."""
        rows = [
            self.covered(rule, self.left(rules[:at], self.pool)) for at, rule in enumerate(rules)
        ]
        return np.array([self.weigh(each) for each in rows]).reshape(-1, 2)

    def data_length(self, owned):
        (positive, covered), (all_positive, everything) = owned.sum(axis=0), self.weigh(self.pool)
        wrong, missed, uncovered = covered - positive, all_positive - positive, everything - covered
        if covered > uncovered:
            chances = self.prior * (wrong + missed) / covered, missed / uncovered
        else:
            chances = wrong / covered, (1 - self.prior) * (wrong + missed) / uncovered
        inside, outside = subset(covered, wrong, chances[0]), subset(uncovered, missed, chances[1])
        return lg(everything + 1) + inside + outside

    def errs(self, positive, total):
        return self.checks and (total - positive) / total > 0.5 - EPSILON

    def try_deleting(self, rules, places):
        """The places of the successes, and the data length less their savings."""
        owned, deleted, savings = self.owned(rules), [], 0
        for at in places:
            after = owned * (np.arange(len(rules)) != at)[:, None]
            saving = self.data_length(owned) + self.rule_length(rules[at]) - self.data_length(after)
            if saving > -EPSILON or self.errs(*owned[at]):
                owned, deleted, savings = after, [*deleted, at], savings + saving
        return deleted, self.data_length(owned) - savings

    def cost(self, earlier, rule, later):
        rules, others = [*earlier, rule, *later], earlier + later
        length = self.try_deleting(rules, range(len(earlier) + 1, len(rules)))[1]
        without = self.try_deleting(others, range(len(earlier), len(others)))[1]
        return length + self.rule_length(rule) - without

    def has_positives(self, rules):
        return self.weigh(self.left(rules, self.pool))[0] > 0

    def build(self, rules, order, first):
        surplus = least = 0
        while self.has_positives(rules):
            dealt, growing, pruning = self.deal(self.left(rules, order))
            order = self.pool if not first else order if rules else dealt
            rule = self.prune(self.grow([], growing), pruning, False)
            surplus += self.cost(rules, rule, [])
            least, (positive, total) = min(least, surplus), self.owned([*rules, rule])[-1]
            if surplus > least + 64 or positive == 0 or self.errs(positive, total):
                break
            rules = [*rules, rule]
        return rules, order

    def optimize(self, rules):
        order = self.pool
        for at in range(len(rules)):
            earlier, rule, later = rules[:at], rules[at], rules[at + 1 :]
            if not self.has_positives(earlier):
                rules = earlier + later
                break
            order, growing, pruning = self.deal(self.left(earlier, order))
            if self.covered(rule, order):
                order, judges = self.pool, self.left(later, pruning)
                rivals = [
                    self.prune(self.grow(start, growing), judges, True) for start in (rule, [])
                ]
                kept, revised, replaced = (
                    self.cost(earlier, each, later) for each in [rule, *rivals]
                )
                if not (kept <= revised and kept <= replaced):
                    rules = [*earlier, rivals[0 if revised <= replaced else 1], *later]
        else:
            rules = self.build(rules, order, False)[0]
        deleted = self.try_deleting(rules, reversed(range(len(rules))))[0]
        return [rule for at, rule in enumerate(rules) if at not in deleted]

    def learn(self, optimizations):
        """Each rule, with its class and the rows that it owns."""
        self.pool, found = list(range(len(self.y))), []
        for rank, self.label in enumerate(self.classes[:-1]):  # noqa: B020
            self.prior = self.totals[self.label] / self.totals[self.classes[rank:]].sum()
            rules, order = self.build([], self.pool, True)
            for _ in range(optimizations):
                rules = self.optimize(rules)
            self.pool = order if rules and not optimizations else self.pool
            for rule in rules:
                found.append((rule, self.label, self.covered(rule, self.pool)))
                self.pool = self.left([rule], self.pool)
        return [*found, ([], self.classes[-1], self.pool)]


def jrip(X, y, levels, n_classes, weights, tests, seed, optimizations=2, **options):
    """`seed` has the hash of a row's text in it already."""
    learner = NaiveJRip((X, y, levels, n_classes, weights), JavaRandom(seed), **options)
    with np.errstate(all="ignore"):
        rules = learner.learn(optimizations if learner.prunes else 0)
    answers = []
    for values in tests:
        label, rows = next(each[1:] for each in rules if covers(each[0], values))
        counts = (
            np.bincount(y[rows], weights[rows], n_classes) if rows else np.eye(n_classes)[label]
        )
        answers.append(counts / counts.sum())
    return np.array(answers)
