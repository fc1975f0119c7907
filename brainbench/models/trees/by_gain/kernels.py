"""The kernels put together: draw a tree's rows, grow it, prune it, pack it, and let it vote."""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.clock import cpu_seconds
from brainbench.compiled.java_random import new_generator, next_int, next_real
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.models.batch import close_fold, open_fold
from brainbench.models.filters.contingency import x_ln_x
from brainbench.models.learner import Batch
from brainbench.models.meta.resampling import draw_rows, new_urn
from brainbench.models.trees.by_gain.forest import (
    ANSWERS,
    NODES,
    TREES,
    Forest,
    Mixing,
    add_votes,
    pack,
)
from brainbench.models.trees.by_gain.grow import Grower, grow
from brainbench.models.trees.by_gain.holdout import Holdout, prune, set_aside
from brainbench.models.trees.by_gain.weighted import copy_table
from brainbench.models.trees.by_gain.whole import LOW_16
from brainbench.models.trees.tree import Tree
from brainbench.models.weka.row_text import Spelling, hash_row, next_word
from brainbench.resampling.folds import Folds

NODES_AT_ONCE = 4096  # small trees vote together, since timing them apart would cost too much


class Bags(NamedTuple):
    share: float  # of the training rows; 0 if a tree has them all
    by_weight: bool
    counts: np.ndarray  # by position among the training rows
    rows: np.ndarray  # those that were drawn


class Workspace(NamedTuple):
    X: np.ndarray
    weights: np.ndarray  # by row
    most_plain: np.ndarray  # by row: the greatest weight at which it is plain; 0 if it never is
    spelling: Spelling
    grower: Grower
    tree: Tree
    bags: Bags
    holdout: Holdout
    forest: Forest
    mixing: Mixing
    sizes: np.ndarray  # the numbers of trees whose votes are wanted, ascending
    generators: np.ndarray  # of the trees' seeds, and for all else


@kernel(_nrt=True)
def _seeded(seed: int) -> int:
    return new_generator(seed)[0]


@kernel(_nrt=True)
def _draw_by_weight(
    bags: Bags, weights: np.ndarray, train: np.ndarray, size: int, seed: int
) -> None:
    own = np.empty(len(train))
    for index in range(len(train)):
        own[index] = weights[train[index]]
    chances, aliases = new_urn(own)
    for position in draw_rows(new_generator(seed), chances, aliases, size):
        bags.counts[position] += 1


@inlined
def _draw_bag(space: Workspace, train: np.ndarray, seed: int) -> int:
    """Fill the bag's rows, and the weights of their cases. Return their number."""
    bags, generator, n_drawn = space.bags, space.generators[1], 0
    size, generator[0] = max(1, int(len(train) * bags.share)), _seeded(seed)
    if bags.by_weight:
        _draw_by_weight(bags, space.weights, train, size, seed)
    else:
        for _ in range(size):
            bags.counts[np.uint64(np.int64(len(train) * next_real(generator)))] += 1
    for index in range(len(train)):
        count, bags.counts[index] = bags.counts[index], 0
        bags.rows[np.uint64(n_drawn)] = train[index]
        space.grower.weights[np.uint64(n_drawn)] = count
        n_drawn += count > 0
    return n_drawn


@inlined
def _plant(space: Workspace, rows: np.ndarray) -> None:
    """Make `rows` the root's cases. Without attributes it is Weka's ZeroR, which adds 1 to each."""
    grower, counts = space.grower, space.tree.weights.counts[0]
    for label in range(len(counts)):
        counts[label] = len(grower.levels) == 0
    for index in range(len(rows)):
        row = np.uint32(rows[index])
        if not space.bags.share:
            grower.weights[index] = space.weights[row]
        own, weight = np.uint32(grower.weighing.y[row]), grower.weights[index]
        whole = (np.int64(weight) & LOW_16) * (weight <= space.most_plain[row])
        grower.cases[index] = np.int64(row) << 32 | np.int64(own) << 16 | whole
        counts[own] += weight


@inlined
def _grow_tree(space: Workspace, train: np.ndarray, seed: int, number: int) -> int:
    """Return the number of its nodes."""
    grower, generator, y = space.grower, space.generators[1], space.grower.weighing.y
    rows, held = train, train[:0]
    if space.bags.share:
        rows = space.bags.rows[: _draw_bag(space, train, seed + number)]
        seed = next_word(space.generators[0])
    if grower.rules.is_random:
        generator[0] = _seeded(seed)
        row = rows[next_int(generator, len(rows))]
        generator[0] = _seeded(seed + hash_row(space.spelling, space.X[row], y[row]))
    else:
        n_growing = set_aside(space.holdout, y, train, seed)
        rows, held = space.holdout.rows[:n_growing], space.holdout.rows[n_growing : len(train)]
    _plant(space, rows)
    n_nodes = grow(grower, space.tree, len(rows), generator)
    if len(held):
        prune(space.holdout, space.tree, n_nodes, (space.X, y, space.weights), held)
    return n_nodes


@inner
def predict_folds(
    space: Workspace, folds: Folds, results: Batch, votes: np.ndarray, done: np.ndarray
) -> None:
    """Run the folds from `done[0]` on, counting it up. `votes` is sizes × test rows × classes.

    Trees are dropped once they have voted. If there are no test rows, they stay in `space`.
    """
    forest, table = space.forest, space.grower.counting.x_ln_x
    for weight in range(len(table)):
        table[weight] = x_ln_x(np.float64(weight))
    started = cpu_seconds()
    for fold in range(done[0], len(folds.seeds)):
        train, test, _ = open_fold(folds, results, fold)
        space.generators[0, 0], voting, size = _seeded(folds.seeds[fold]), 0.0, 0
        sums = votes[-1, folds.test_bounds[fold] :]
        for number in range(space.sizes[-1]):
            n_nodes = _grow_tree(space, train, folds.seeds[fold], number)
            pack(forest, space.tree, n_nodes, space.grower.gains)
            is_wanted = number + 1 == space.sizes[size]
            if len(folds.test_rows) and (is_wanted or forest.used[NODES] > NODES_AT_ONCE):
                voting -= cpu_seconds()
                add_votes(forest, space.mixing, space.X, test, sums)
                forest.used[TREES], forest.used[NODES], forest.used[ANSWERS] = 0, 0, sums.shape[1]
                voting += cpu_seconds()
            if is_wanted:
                copy_table(sums[: len(test)], votes[size, folds.test_bounds[fold] :])
                size += 1
        started = close_fold(results, fold, started, cpu_seconds() - voting)
        done[0] += 1
