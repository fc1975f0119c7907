"""The system x′ = A ⊗ x of Oparin, Bogdanova and Pashinin, solved in closed form.

A matrix A has one 1 in each row, so each bit of x′ copies one bit of x. A reference stays put
only if each bit copies one that agrees with it in every reference: one of its *group*. A has
the most zero columns when a whole group copies the same bit. So a solution is a choice of one
bit, the *source*, in each group.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from brainbench.errors import InputError
from brainbench.models.brain.binary_dynamics.references import equal_columns


class BinarySystem:
    """All the matrices that have `references`, rows of 0 and 1, among their equilibria.

    Bits, references and matrices count from 0. Matrices are numbered by their sources, with the
    last group's changing fastest, and a number past the last wraps round.
    """

    def __init__(self, references: ArrayLike) -> None:
        given = np.asarray(references)
        if given.ndim != 2 or not len(given) or not np.isin(given, (0, 1)).all():
            raise InputError("the references must be one or more equally long rows of 0 and 1.")
        self.references = given.astype(np.uint8)
        self._group_of, count = equal_columns(np.array(given, np.bool_, order="C"))
        self.groups: list[list[int]] = [[] for _ in range(count)]
        for bit, group in enumerate(self._group_of):
            self.groups[group].append(bit)

    @property
    def zero_columns(self) -> int:
        """The paper's k_max."""
        return len(self._group_of) - len(self.groups)

    @property
    def matrix_count(self) -> int:
        return math.prod(len(group) for group in self.groups)

    def sources(self, matrix: int = 0) -> np.ndarray:
        """The bit that each group copies."""
        chosen = []
        for group in reversed(self.groups):
            matrix, place = divmod(matrix, len(group))
            chosen.append(group[place])
        return np.array(chosen[::-1], np.intp)

    def matrix(self, number: int = 0) -> np.ndarray:
        return np.eye(len(self._group_of), dtype=np.uint8)[self.sources(number)[self._group_of]]

    def matrices(self) -> Iterator[np.ndarray]:
        return map(self.matrix, range(self.matrix_count))

    def step(self, state: ArrayLike, matrix: int = 0) -> np.ndarray:
        """A ⊗ x, which is always an equilibrium."""
        return self._checked(state)[self.sources(matrix)[self._group_of]].astype(np.uint8)

    def equilibria(self) -> Iterator[np.ndarray]:
        """The states that are constant in each group. Every matrix has the same ones."""
        for values in itertools.product((0, 1), repeat=len(self.groups)):
            yield np.array(values, np.uint8)[self._group_of]

    def basin(self, equilibrium: ArrayLike, matrix: int = 0) -> Iterator[np.ndarray]:
        """The other states that step to `equilibrium`."""
        resting = self.step(equilibrium, matrix)
        if not np.array_equal(resting, self._checked(equilibrium)):
            raise InputError("that state is no equilibrium, so it has no basin. Try its `step`.")
        unread = np.setdiff1d(np.arange(len(resting)), self.sources(matrix))
        flips = np.zeros_like(resting)
        for values in itertools.islice(itertools.product((0, 1), repeat=len(unread)), 1, None):
            flips[unread] = values
            yield resting ^ flips

    def classify(self, state: ArrayLike, matrix: int = 0) -> int | None:
        """The simple classifier: the first reference that `state` steps to, if any."""
        matches = (self.references == self.step(state, matrix)).all(axis=1)
        return int(matches.argmax()) if matches.any() else None

    def probabilities(self, state: ArrayLike) -> np.ndarray:
        """The aggregated classifier: the share of the matrices that take `state` to each reference.

        If the references differ, what is left of 1 is the probability of no class.
        """
        agreeing = self.references == self._checked(state)
        shares = [agreeing[:, group].mean(axis=1) for group in self.groups]
        return np.prod([np.ones(len(agreeing)), *shares], axis=0)

    def _checked(self, state: ArrayLike) -> np.ndarray:
        given = np.asarray(state)
        if given.shape != self._group_of.shape or not np.isin(given, (0, 1)).all():
            raise InputError(f"a state must be {len(self._group_of)} bits, each 0 or 1.")
        return given
