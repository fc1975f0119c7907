"""How a learner wants its trees made."""

from typing import NamedTuple


class Plan(NamedTuple):
    n_judged: int  # attributes at a node, at the least
    min_weight: float
    max_depth: int | None
    random_ties: bool = False
    bag_share: float = 0.0  # of the training rows that a tree draws; 0 if it has them all
    n_parts: int = 0  # a REPTree's, of which one is held out; 0 for random trees
    prunes: bool = False
