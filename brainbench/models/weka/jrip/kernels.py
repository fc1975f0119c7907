"""JRip's kernels, put together: rules for each class from the rarest up, then a default."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.jit import inlined, inner
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.columns import SortedColumns
from brainbench.models.rules.learner import Job
from brainbench.models.rules.rule_list import AT_MOST, RuleList, add_rule, predict_rows
from brainbench.models.weka.jrip import row_sets
from brainbench.models.weka.jrip.ripper import Goal, Ripper, copy_rows, find_rules
from brainbench.models.weka.jrip.rule import Dealer
from brainbench.models.weka.jrip.search import count_conditions

_TOKEN = 1e-9  # the weight of its own class in a rule that decides no training row


class Workspace(NamedTuple):
    X: np.ndarray
    columns: SortedColumns
    conditions: np.ndarray  # room for one rule's
    counts: np.ndarray  # likewise
    class_weights: np.ndarray


@inner
def _adopt(
    ripper: Ripper,
    space: Workspace,
    label: int,
    tests: np.ndarray,
    cover: np.ndarray,
    rules: RuleList,
) -> None:
    """Add a rule to the list, and take the rows that it decides out of the pool."""
    pool, counts, columns = ripper.sets.pool, space.counts, space.columns
    for index in range(len(tests)):
        test, condition = tests[index], space.conditions[index]
        rank = test["span"] if test["relation"] == AT_MOST else test["low"]
        condition["attribute"], condition["relation"] = test["attribute"], test["relation"]
        condition["value"] = columns.distinct[columns.bounds[test["attribute"]] + rank]
        condition["share"] = 0
    for other in range(len(counts)):
        counts[other] = 0
    owns = False
    for word in range(len(pool)):
        owned = pool[word] & cover[word]
        pool[word] ^= owned
        while owned:
            row = 64 * word + row_sets.lowest(owned)
            counts[ripper.search.labels[row]] += ripper.search.weights[row]
            owned, owns = owned & (owned - 1), True
    if not owns:
        counts[label] = _TOKEN
    add_rule(rules, space.conditions[: len(tests)], counts)


@inlined
def _begin(ripper: Ripper, dealer: Dealer, train: np.ndarray, class_weights: np.ndarray) -> None:
    search, sizes = ripper.search, dealer.ends
    row_sets.clear(ripper.sets.pool)
    for label in range(len(sizes)):
        class_weights[label] = sizes[label] = 0
    for position, row in enumerate(train):
        ripper.order[position] = row
        row_sets.add(ripper.sets.pool, row, True)
        sizes[search.labels[row]] += 1
        class_weights[search.labels[row]] += search.weights[row]
    start = 0
    for label in dealer.classes:
        dealer.starts[label] = start
        start += sizes[label] + 1


@inner
def _learn(
    ripper: Ripper, dealer: Dealer, space: Workspace, train: np.ndarray, rules: RuleList
) -> None:
    drafts, classes, order = ripper.drafts, dealer.classes, ripper.order
    pool, positives = ripper.sets.pool, ripper.sets.positives
    _begin(ripper, dealer, train, space.class_weights)
    n_conditions, n_ordered = float(count_conditions(ripper.search, train)), len(train)
    rules.size[0] = 0
    for rank in range(len(classes) - 1):
        label, weight, n_pool = classes[rank], 0.0, 0
        for later in classes[rank:]:
            weight += space.class_weights[later]
        row_sets.clear(positives)
        for row in order[:n_ordered]:
            order[n_pool] = row
            n_pool += row_sets.has(pool, row)
            row_sets.add(positives, row, ripper.search.labels[row] == label)
        n_ordered = n_pool
        goal = Goal(label, space.class_weights[label] / weight, n_conditions, n_pool)
        n_rules = find_rules(ripper, dealer, goal)
        for at in range(n_rules):
            tests = drafts.tests[at, : drafts.facts[at]["size"]]
            _adopt(ripper, space, label, tests, drafts.covers[at], rules)
        if n_rules and ripper.optimizations == 0:
            copy_rows(ripper.other_order[:n_pool], order)
    _adopt(ripper, space, classes[-1], drafts.tests[0, :0], pool, rules)


@inner
def predict_folds(
    ripper: Ripper,
    dealer: Dealer,
    space: Workspace,
    job: Job,
    starts: tuple[np.ndarray, np.ndarray],
) -> None:
    """`starts` has each fold's generator and ranked classes."""
    (folds, results, done, rules), (states, classes), started = job, starts, cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, probabilities = open_fold(folds, results, fold)
        dealer.generator[0] = states[fold]
        for rank in range(len(dealer.classes)):
            dealer.classes[rank] = classes[fold, rank]
        _learn(ripper, dealer, space, train, rules)
        fitted = cpu_seconds()
        predict_rows(rules, space.X, test, probabilities)
        started = close_fold(results, fold, started, fitted)
        done[0] += 1
