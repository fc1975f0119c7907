"""The folds against a naive twin. Parity with Weka is held by the models' golden files."""

import numpy as np
import pytest

from brainbench.compiled import java_random
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.synthetic import make_dataset


class NaiveGenerator:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def below(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            bits = self.state >> 17
            if bound.bit_count() == 1:
                return bound * bits // 2**31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound

    def shuffled(self, rows):
        rows = list(rows)
        for last in reversed(range(1, len(rows))):
            other = self.below(last + 1)
            rows[last], rows[other] = rows[other], rows[last]
        return rows


def naive_folds(y, count, seed):
    generator = NaiveGenerator(seed)
    waiting, grouped = generator.shuffled(range(len(y))), []
    while waiting:
        size = 1
        for position in range(1, len(waiting)):
            if y[waiting[position]] == y[waiting[0]]:
                waiting[size], waiting[position] = waiting[position], waiting[size]
                size += 1
        grouped, waiting = grouped + waiting[:size], waiting[size:]
    tests = [grouped[fold::count] for fold in range(count)]
    for test in tests:
        train = generator.shuffled(row for other in tests if other is not test for row in other)
        yield [row for row in train if y[row] >= 0], test


def test_the_generator_is_javas():
    generator = java_random.new_generator(42)
    assert [java_random.next_int(generator, 10) for _ in range(5)] == [0, 3, 8, 4, 0]
    assert java_random.next_real(java_random.new_generator(42)) == 0.7275636800328681


def test_large_bounds_draw_again():
    generator, naive, bound = java_random.new_generator(7), NaiveGenerator(7), 2**30 + 1
    assert all(java_random.next_int(generator, bound) == naive.below(bound) for _ in range(50))


@pytest.mark.parametrize(("rows", "count"), [(10, 10), (64, 2), (103, 7)])
def test_folds_equal_the_naive_ones(rows, count):
    dataset = make_dataset(rows)
    dataset.y[::9] = -1
    folds = CrossValidation(repeats=2, folds=count, seed=5).draw(dataset)
    drawn = [(train.tolist(), test.tolist()) for train, test, _ in each_fold(folds)]
    assert drawn == [*naive_folds(dataset.y, count, 5), *naive_folds(dataset.y, count, 6)]


def test_any_subset_of_folds_is_drawn_alike():
    dataset, resampling = make_dataset(), CrossValidation()
    every = list(each_fold(resampling.draw(dataset)))
    some = list(each_fold(resampling.draw(dataset, [(2, 10), (7, 1), (7, 4)])))
    np.testing.assert_equal(some, [every[19], every[60], every[63]])


def test_seeds_differ_by_study_repeat_and_fold():
    dataset = make_dataset()
    seeds = np.concatenate([CrossValidation(seed=seed).draw(dataset).seeds for seed in (1, 2)])
    assert len(set(seeds)) == 200
    assert set(CrossValidation().draw(dataset, seed=0).seeds) == {0}
