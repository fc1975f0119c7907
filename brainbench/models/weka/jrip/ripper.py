"""The rules for one class: building them, optimising them, and deleting those that do not pay.

The class's *pool* is the rows that no earlier class's rule covers. A rule *owns* the rows of the
pool that it is the first to cover.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined, inner
from brainbench.models.trees.tree import EPSILON, OutOfRoom
from brainbench.models.weka.jrip import row_sets
from brainbench.models.weka.jrip.lengths import Tally, covering, data_length, rule_length
from brainbench.models.weka.jrip.rule import Dealer, deal, grow, prune
from brainbench.models.weka.jrip.search import Search

MOST_SURPLUS = 64  # bits over the shortest list so far, at which building ends

DRAFT = np.dtype([("size", "i8"), ("length", "f8"), ("positive", "f8"), ("total", "f8")])


class Drafts(NamedTuple):
    """The class's rules. Their rivals are tried in the places after the last."""

    facts: np.ndarray  # `DRAFT`: the number of tests, their length in bits, and the weights owned
    tests: np.ndarray  # drafts × tests
    covers: np.ndarray  # a set of rows for each, within the pool


class Sets(NamedTuple):
    pool: np.ndarray
    positives: np.ndarray
    left: np.ndarray  # of the pool, after the rules that are settled
    spare: np.ndarray


class Ripper(NamedTuple):
    search: Search
    drafts: Drafts
    sets: Sets
    weights: np.ndarray  # by row; empty if all are 1
    order: np.ndarray  # the order that deals start from
    other_order: np.ndarray  # the one that some start from instead
    rows: np.ndarray  # scratch
    min_weight: float
    optimizations: int
    prunes: bool
    checks_error_rate: bool


class Goal(NamedTuple):
    label: int
    prior: float  # the class's share of its own weight and the later classes'
    n_conditions: float  # that a rule could choose from
    n_ordered: int  # rows in `order`


@inlined
def copy_rows(rows: np.ndarray, into: np.ndarray) -> None:
    for index in range(len(rows)):
        into[index] = rows[index]


@inner
def _move(drafts: Drafts, source: int, place: int) -> None:
    drafts.facts[place] = drafts.facts[source]
    for index in range(drafts.facts[source]["size"]):
        drafts.tests[place, index] = drafts.tests[source, index]
    row_sets.copy(drafts.covers[source], drafts.covers[place])


@inner
def _own(ripper: Ripper, at: int, left: np.ndarray, tally: Tally) -> Tally:
    """Let a draft own what it covers of `left`, and take that out."""
    facts, cover = ripper.drafts.facts[at], ripper.drafts.covers[at]
    positive, total = row_sets.weigh_common(cover, left, ripper.sets.positives, ripper.weights)
    facts["positive"], facts["total"] = positive, total
    row_sets.remove(left, cover)
    return covering(tally, positive, total)


@inner
def _start_over(ripper: Ripper) -> Tally:
    pool, positives, left, _ = ripper.sets
    row_sets.copy(pool, left)
    positive, total = row_sets.weigh_common(pool, pool, positives, ripper.weights)
    return Tally(0.0, 0.0, total, positive)


@inlined
def _errs_too_often(ripper: Ripper, facts: np.void) -> bool:
    errors = (facts["total"] - facts["positive"]) / facts["total"]
    return ripper.checks_error_rate and 0.5 - errors < EPSILON


@inner
def _try_deleting(ripper: Ripper, goal: Goal, at: int, tally: Tally) -> tuple[bool, float, Tally]:
    """Whether the list is better without a rule, the bits saved, and the tally that results."""
    facts = ripper.drafts.facts[at]
    without = covering(tally, -facts["positive"], -facts["total"])
    saving = data_length(tally, goal.prior) + facts["length"] - data_length(without, goal.prior)
    if saving > -EPSILON or _errs_too_often(ripper, facts):
        return True, saving, without
    return False, 0.0, tally


@inner
def _length_with(
    ripper: Ripper, goal: Goal, tally: Tally, at: int, later: tuple[int, int]
) -> float:
    """Of the settled rules, then draft `at` unless that is -1, then the `later` ones that pay."""
    left, savings = ripper.sets.spare, 0.0
    row_sets.copy(ripper.sets.left, left)
    if at >= 0:
        tally = _own(ripper, at, left, tally)
    for other in range(later[0], later[1]):
        tally = _own(ripper, other, left, tally)
    for other in range(later[0], later[1]):
        _, saving, tally = _try_deleting(ripper, goal, other, tally)
        savings += saving
    length = data_length(tally, goal.prior) - savings
    return length + ripper.drafts.facts[at]["length"] if at >= 0 else length


@inner
def _draft(
    ripper: Ripper,
    goal: Goal,
    at: int,
    dealt: tuple[np.ndarray, int],
    judges: np.ndarray,
    rival: bool,
) -> None:
    """Grow draft `at` on from the tests that it has, and prune it.

    `dealt` is rows, and how many of them grow. Of the others, those among `judges` prune.
    """
    search, (rows, n_growing), spare = ripper.search, dealt, ripper.rows
    facts, tests, cover = ripper.drafts.facts[at], ripper.drafts.tests[at], ripper.drafts.covers[at]
    copy_rows(rows[:n_growing], spare)
    size = grow(search, spare[:n_growing], goal.label, ripper.min_weight, tests, facts["size"])
    n_judges = 0
    for index in range(n_growing, len(rows)):
        spare[np.uint64(n_judges)] = row = rows[np.uint64(index)]
        n_judges += row_sets.has(judges, row)
    size = prune(search, spare[:n_judges], goal.label, tests[:size], rival)
    facts["size"], facts["length"] = size, rule_length(size, goal.n_conditions)
    row_sets.copy(ripper.sets.pool, cover)
    for index in range(size):
        row_sets.narrow(search, tests[index], cover)


@inner
def _deal(ripper: Ripper, dealer: Dealer, order: np.ndarray) -> tuple[np.ndarray, int]:
    """The rows that are left, and how many of them are to grow a rule."""
    if ripper.prunes:
        n_rows = deal(dealer, ripper.search.labels, order, ripper.sets.left)
        return dealer.dealt[:n_rows], n_rows * (dealer.folds - 1) // dealer.folds
    n_rows = 0
    for row in order:
        dealer.dealt[n_rows] = row
        n_rows += row_sets.has(ripper.sets.left, row)
    return dealer.dealt[:n_rows], n_rows


@inner
def _build(
    ripper: Ripper, dealer: Dealer, goal: Goal, so_far: tuple[int, Tally, np.ndarray], first: bool
) -> tuple[int, Tally]:
    """Add rules while they pay, and return their number and tally.

    `so_far` is the same, and the order of the next deal. The `first` building of a class keeps to
    the order that this deal gives, and leaves it in `other_order`.
    """
    (n_rules, tally, order), surplus, least = so_far, 0.0, 0.0
    while tally.false_negatives > EPSILON:
        if n_rules + 3 > len(ripper.drafts.facts):
            raise OutOfRoom("drafts")
        facts, dealt = ripper.drafts.facts[n_rules], _deal(ripper, dealer, order)
        if not first:
            order = ripper.order[: goal.n_ordered]
        elif n_rules == 0:
            order = ripper.other_order[: len(dealt[0])]
            copy_rows(dealt[0], order)
        facts["size"] = 0
        _draft(ripper, goal, n_rules, dealt, ripper.sets.left, False)
        longer = _own(ripper, n_rules, ripper.sets.left, tally)
        surplus += (
            data_length(longer, goal.prior) + facts["length"] - data_length(tally, goal.prior)
        )
        least = surplus if surplus < least else least
        if surplus > least + MOST_SURPLUS or facts["positive"] <= EPSILON:
            break
        if _errs_too_often(ripper, facts):
            break
        n_rules, tally = n_rules + 1, longer
    return n_rules, tally


@inner
def _challenge(
    ripper: Ripper, goal: Goal, tally: Tally, later: tuple[int, int], dealt: tuple[np.ndarray, int]
) -> None:
    """Put the cheapest of a rule, its revision and its replacement just before the `later` ones."""
    drafts, judges, at, revision = ripper.drafts, ripper.sets.spare, later[0] - 1, later[1]
    replacement = revision + 1
    row_sets.copy(ripper.sets.left, judges)
    for other in range(later[0], later[1]):
        row_sets.remove(judges, drafts.covers[other])
    _move(drafts, at, revision)
    drafts.facts[replacement]["size"] = 0
    _draft(ripper, goal, revision, dealt, judges, True)
    _draft(ripper, goal, replacement, dealt, judges, True)
    without = _length_with(ripper, goal, tally, -1, later)
    kept = _length_with(ripper, goal, tally, at, later) - without
    revised = _length_with(ripper, goal, tally, revision, later) - without
    replaced = _length_with(ripper, goal, tally, replacement, later) - without
    if not (kept <= revised and kept <= replaced):
        _move(drafts, revision if revised <= replaced else replacement, at)


@inner
def _optimize(ripper: Ripper, dealer: Dealer, goal: Goal, n_rules: int) -> int:
    """One pass. Return the new number of rules."""
    drafts, sets, usual_order = ripper.drafts, ripper.sets, ripper.order[: goal.n_ordered]
    tally, order, at = _start_over(ripper), usual_order, 0
    if n_rules + 2 > len(drafts.facts):
        raise OutOfRoom("drafts")
    while at < n_rules and tally.false_negatives > EPSILON:
        dealt = _deal(ripper, dealer, order)
        if row_sets.weigh_common(drafts.covers[at], sets.left, sets.left, ripper.weights)[1]:
            _challenge(ripper, goal, tally, (at + 1, n_rules), dealt)
            order = usual_order
        else:
            order = ripper.other_order[: len(dealt[0])]
            copy_rows(dealt[0], order)
        tally = _own(ripper, at, sets.left, tally)
        at += 1
    if at == n_rules:
        n_rules, tally = _build(ripper, dealer, goal, (n_rules, tally, order), False)
    else:  # the positives ran out: Weka drops the next rule, and only that one
        n_rules -= 1
        for other in range(at, n_rules):
            _move(drafts, other + 1, other)
            tally = _own(ripper, other, sets.left, tally)

    for at in range(n_rules - 1, -1, -1):
        deleted, _, tally = _try_deleting(ripper, goal, at, tally)
        n_rules -= deleted
        for other in range(at, n_rules if deleted else 0):
            _move(drafts, other + 1, other)
    return n_rules


@inner
def find_rules(ripper: Ripper, dealer: Dealer, goal: Goal) -> int:
    """Leave the class's rules first in `ripper.drafts`, and return their number."""
    so_far = np.int64(0), _start_over(ripper), ripper.order[: goal.n_ordered]
    n_rules, _ = _build(ripper, dealer, goal, so_far, True)
    for _ in range(ripper.optimizations):
        n_rules = _optimize(ripper, dealer, goal, n_rules)
    return n_rules
