"""The bars of a critical-difference diagram."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations


@dataclass(frozen=True)
class Cliques:
    bars: tuple[tuple[str, ...], ...]  # neighbours in rank, no two of which differ
    uncovered: tuple[tuple[str, str], ...]  # pairs that do not differ, yet share no bar


def cliques(mean_ranks: dict[str, float], differing: Iterable[tuple[str, str]]) -> Cliques:
    """Not differing is not transitive, so some such pairs may fit under no bar."""
    order = sorted(mean_ranks, key=mean_ranks.__getitem__)
    apart = {frozenset(pair) for pair in differing}
    bars = []
    end = 0
    for start in range(len(order)):
        last_end = end = max(end, start + 1)
        while end < len(order) and apart.isdisjoint(
            frozenset((model, order[end])) for model in order[start:end]
        ):
            end += 1
        if end > last_end:
            bars.append(tuple(order[start:end]))
    shown = apart | {frozenset(pair) for bar in bars for pair in combinations(bar, 2)}
    uncovered = tuple(pair for pair in combinations(order, 2) if frozenset(pair) not in shown)
    return Cliques(tuple(bars), uncovered)
