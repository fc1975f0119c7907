"""The offers at the nodes of a fold's earlier trees, whose `min_leaf` was smaller.

A node that the same tests lead to has the same cases, so most of its offers still stand.
"""

from typing import NamedTuple

import numpy as np

from brainbench.compiled.jit import inlined
from brainbench.models.weka.j48.split import OFFER

#: A node of an earlier tree, with its latest test. `first_child` is 0 until it has one.
ENTRY = np.dtype(
    [("attribute", "i4"), ("threshold_rank", "i4"), ("first_child", "i4"), ("has_offers", "i4")]
)
_MOST_OFFERS = 2**20
_FEWEST_CASES = 16  # the children of a smaller node are not worth remembering


class History(NamedTuple):
    entries: np.ndarray  # the root's is first; none if nothing is to be remembered
    offers: np.ndarray  # entries × attributes
    entry_of: np.ndarray  # by node of the present tree; -1 if it has none
    used: np.ndarray  # of one element


def new_history(n_nodes: int, n_attributes: int, needed: bool) -> History:
    size = min(n_nodes, _MOST_OFFERS // max(n_attributes, 1)) if needed else 0
    entries, offers = np.empty(size, ENTRY), np.empty((size, n_attributes), OFFER)
    return History(entries, offers, np.empty(n_nodes, np.int32), np.zeros(1, np.int64))


@inlined
def _add_entries(history: History, count: int) -> int:
    """The first of them, or -1 if there is no room."""
    first = history.used[0]
    if first + count > len(history.entries):
        return -1
    for index in range(first, first + count):
        history.entries[index]["first_child"] = history.entries[index]["has_offers"] = 0
    history.used[0] += count
    return first


@inlined
def forget(history: History) -> None:
    history.used[0] = 0
    history.entry_of[0] = _add_entries(history, 1)


@inlined
def follow(history: History, at: int, node: np.void, n_cases: int) -> None:
    """Find entries for the children of the node `at`, which has just been given its test."""
    first = -1
    if history.entry_of[at] >= 0 and n_cases >= _FEWEST_CASES:
        entry = history.entries[history.entry_of[at]]
        attribute, rank = node["attribute"], node["threshold_rank"]
        same = entry["attribute"] == attribute and entry["threshold_rank"] == rank
        if not (entry["first_child"] and same):
            entry["attribute"], entry["threshold_rank"] = attribute, rank
            entry["first_child"] = _add_entries(history, node["branches"])
        first = entry["first_child"]
    for branch in range(node["branches"]):
        history.entry_of[node["first_child"] + branch] = first + branch if first >= 0 else -1
