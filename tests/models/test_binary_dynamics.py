"""The closed form against the paper's figures, an AllSAT solver, and a naive twin."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pysat.card import CardEnc
from pysat.solvers import Solver

from brainbench.errors import InputError
from brainbench.models import BinaryDynamics
from brainbench.models.brain.binary_system import BinarySystem
from brainbench.resampling.cross_validation import CrossValidation
from brainbench.resampling.folds import each_fold
from tests.scoring import fold_scores
from tests.synthetic import make_dataset


def bits(text):
    return np.array(list(text), int)


# The groups and the last reference are those of the paper's example (Oparin, Bogdanova and
# Pashinin, section 5). The other four references are ours.
EXAMPLE = BinarySystem(
    [bits(text) for text in ("101100100", "010001001", "111111101", "010000010", "000010000")]
)


def test_the_papers_example_has_its_published_counts():
    assert [[bit + 1 for bit in group] for group in EXAMPLE.groups] == [
        [1, 3, 4, 7], [2], [5], [6, 9], [8]
    ]  # fmt: skip
    assert EXAMPLE.zero_columns == 4
    assert EXAMPLE.matrix_count == len(list(EXAMPLE.matrices())) == 8
    assert len(list(EXAMPLE.equilibria())) == 32
    assert [len(list(EXAMPLE.basin(each))) for each in EXAMPLE.references] == [15] * 5


def test_the_papers_system_5_is_one_of_the_matrices():
    copied = [list(matrix.argmax(axis=1) + 1) for matrix in EXAMPLE.matrices()]
    assert [7, 2, 7, 7, 5, 6, 7, 8, 6] in copied


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("100010000", [0, 0, 0, 0, 3 / 4]),
        ("010001000", [0, 1 / 2, 0, 0, 0]),
        ("101101000", [3 / 8, 0, 0, 0, 0]),
        ("000000010", [0, 0, 0, 0, 0]),
    ],
)
def test_the_papers_probabilities_arise(state, expected):
    assert EXAMPLE.probabilities(bits(state)).tolist() == expected


def all_sat(references, zero_columns):
    """Every solution of the paper's equation 4, each as the set of places of its ones."""
    size = references.shape[1]
    entry = np.arange(1, size * size + 1).reshape(size, size)
    empty = list(range(size * size + 1, size * size + size + 1))
    clauses = []
    for reference, row in itertools.product(references, range(size)):
        reached = entry[row, reference == 1].tolist()
        clauses += [reached] if reference[row] else [[-each] for each in reached]
    for row in entry.tolist():
        clauses += [row, *([-a, -b] for a, b in itertools.combinations(row, 2))]
    for flag, column in zip(empty, entry.T.tolist(), strict=True):
        clauses += [[flag, *column], *([-flag, -each] for each in column)]
    clauses += CardEnc.equals(empty, zero_columns, top_id=empty[-1]).clauses
    solutions = set()
    with Solver(bootstrap_with=clauses) as solver:
        while solver.solve():
            ones = [each for each in solver.get_model()[: size * size] if each > 0]
            solutions.add(frozenset(each - 1 for each in ones))
            solver.add_clause([-each for each in ones])
    return solutions


@pytest.mark.parametrize("seed", range(60))
def test_the_closed_form_is_the_allsat_enumeration(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 10)
    references = rng.integers(2, size=(rng.integers(1, 6), size))
    most, solutions = next(
        (zeros, found) for zeros in range(size - 1, -1, -1) if (found := all_sat(references, zeros))
    )
    system = BinarySystem(references)
    matrices = list(system.matrices())
    assert system.zero_columns == most
    assert len(matrices) == len(solutions)
    assert {frozenset(np.flatnonzero(matrix).tolist()) for matrix in matrices} == solutions
    for state in rng.integers(2, size=(5, size)):
        reached = [(matrix @ state == references).all(axis=1) for matrix in matrices]
        np.testing.assert_allclose(system.probabilities(state), np.mean(reached, axis=0))
        for number, flags in enumerate(reached):
            assert system.classify(state, number) == (flags.argmax() if flags.any() else None)


@pytest.mark.parametrize("number", [0, 5])
def test_equilibria_and_basins_are_those_of_the_matrix(number):
    matrix, arrivals = EXAMPLE.matrix(number), {}
    for state in itertools.product((0, 1), repeat=9):
        arrivals.setdefault(tuple(matrix @ state), set()).add(state)
    assert {tuple(each) for each in EXAMPLE.equilibria()} == set(arrivals)
    for resting, states in arrivals.items():
        assert {tuple(each) for each in EXAMPLE.basin(resting, number)} == states - {resting}


def test_a_vast_system_is_listed_lazily():
    system = BinarySystem(np.random.default_rng(0).integers(2, size=(7, 600)))
    assert system.matrix_count > 10**50
    assert next(system.matrices()).sum() == 600
    assert system.classify(next(system.basin(system.references[3]))) == 3
    assert not next(system.equilibria()).any()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: BinarySystem([[0, 2]]),
        lambda: BinarySystem([0, 1]),
        lambda: EXAMPLE.step([0, 1]),
        lambda: EXAMPLE.probabilities([0.5] * 9),
        lambda: list(EXAMPLE.basin(bits("100000000"))),
    ],
)
def test_what_is_not_a_state_is_refused(misuse):
    with pytest.raises(InputError):
        misuse()


def naive_bits(dataset, train):
    columns = []
    for column, levels in zip(dataset.X.T, dataset.levels, strict=True):
        medians = np.unique(pd.Series(column[train]).groupby(dataset.y[train]).median().dropna())
        tests = [column == value for value in range(levels)]
        tests = tests or [column > (low + high) / 2 for low, high in itertools.pairwise(medians)]
        columns += [np.where(np.isnan(column), np.nan, test) for test in tests]
    return np.column_stack(columns)


def naive_answers(
    dataset, train, test, classifier="aggregated", matrix=0, prior=True, reject=False
):
    states, y = naive_bits(dataset, train), dataset.y[train]
    means = pd.DataFrame(states[train]).groupby(y).mean()
    references = {label: tuple(row > 0.5) for label, row in means.iterrows()}
    groups = {}
    for bit, pattern in enumerate(zip(*references.values(), strict=True)):
        groups.setdefault(pattern, []).append(bit)
    groups = list(groups.values())
    if classifier == "simple":
        choices = itertools.cycle(itertools.product(*groups))
        groups = [[bit] for bit in next(itertools.islice(choices, matrix, None))]
    half = Fraction(0 if reject else 1, 2)
    answers = np.zeros((len(test), dataset.n_classes))
    for answer, state in zip(answers, states[test], strict=True):
        read = [[bit for bit in group if not np.isnan(state[bit])] for group in groups]
        for label, reference in references.items():
            if not any(read):
                answer[label] = 0 if reject else (y == label).sum()
                continue
            twins = [other for other in references if references[other] == reference]
            share = Fraction(int((y == label).sum()), 1 if prior else int(np.isin(y, twins).sum()))
            for group in filter(None, read):
                agreeing = sum(int(state[bit] == reference[bit]) for bit in group)
                share *= (agreeing + half) / (len(group) + 2 * half)
            answer[label] = share
        answer /= answer.sum() or 1
    return answers


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"prior": False},
        {"reject": True, "prior": False},
        {"classifier": "simple", "matrix": 7},
        {"classifier": "simple", "reject": True},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "shape",
    [
        {"rows": 300},
        {"rows": 30, "classes": 8, "missing": 0.4},
        {"numeric": 0, "nominal": 1, "classes": 5},
    ],
    ids=str,
)
def test_agrees_with_the_naive_twin(shape, params):
    dataset = make_dataset(**shape)
    folds = CrossValidation(repeats=1, folds=2).draw(dataset)
    expected = [naive_answers(dataset, *split[:2], **params) for split in each_fold(folds)]
    ours = BinaryDynamics(**params).learner.predict_folds(dataset, folds).predictions.probabilities
    np.testing.assert_allclose(ours, np.concatenate(expected), atol=1e-12)


def test_the_fitted_system_gives_the_models_answers():
    dataset = make_dataset(missing=0)
    X = dataset.frame()
    model = BinaryDynamics(prior=False, reject=True).fit(X, dataset.labels())
    np.testing.assert_array_equal(model.bits(X), naive_bits(dataset, np.arange(len(X))))
    matches = np.array([model.system().probabilities(state) for state in model.bits(X)])
    answers = model.predict_proba(X)[:, :3]
    np.testing.assert_allclose(answers * matches.sum(axis=1, keepdims=True), matches)


def test_a_rejected_row_is_unclassified_for_learner_and_estimator():
    dataset = make_dataset(classes=4)
    X, y, model = dataset.frame(), dataset.labels(), BinaryDynamics(reject=True)
    folds = CrossValidation().draw(dataset, [(1, 1)])
    predictions = model.learner.predict_folds(dataset, folds).predictions
    unclassified = (predictions.decided() < 0).sum()
    model.fit(X.iloc[folds.train_rows], y.iloc[folds.train_rows])
    X, y = X.iloc[folds.test_rows], y.iloc[folds.test_rows]
    assert 0 < unclassified == list(model.predict(X)).count(None) < len(X)
    assert 100 * model.score(X, y) == pytest.approx(fold_scores(predictions, dataset, folds)[0, 0])


def test_explains_its_groups_references_and_probabilities():
    X = pd.DataFrame({"a": [0, 2], "b": [0, 4], "c": [6, 0], "d": [0, 8]})
    model = BinaryDynamics().fit(X, ["no", "yes"])
    summary, groups, references = model.explain()
    assert "Matrices: 3. Equilibria: 4. Other states in each basin: 3." in summary
    assert (
        "; ".join(text for _, text in groups.lines)
        == "group 1; a > 1; b > 2; d > 4; group 2; c > 3"
    )
    assert references.rows == [("no", 1, "01"), ("yes", 1, "10")]
    row, classes, rest = model.explain(pd.DataFrame([[2, 4, 0, 0]], columns=X.columns))
    assert row.rows == [[1, 3, 2], [2, 1, 0]]
    np.testing.assert_allclose([each[2:] for each in classes.rows], [[0, 1 / 6], [2 / 3, 5 / 6]])
    assert rest.endswith("0.333.")


def test_explains_a_model_without_bits():
    model = BinaryDynamics().fit(np.ones((3, 2)), [0, 1, 1])
    assert model.explain()[0].startswith("0 bits")
    assert [row[3] for row in model.explain(np.ones((1, 2)))[1].rows] == [1 / 3, 2 / 3]


def test_a_rejected_row_has_no_probability_even_if_a_declared_class_is_absent():
    dataset = make_dataset()
    X = dataset.frame()
    model = BinaryDynamics(classifier="simple", reject=True).fit(X, dataset.labels())
    rejected = np.array([label is None for label in model.predict(X)])
    assert rejected.any()
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), ~rejected)
