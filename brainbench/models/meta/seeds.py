"""The seeds that Weka's meta learners hand on. They are words: signed numbers of 32 bits."""

from brainbench.models.learner import Learner

_TAKE_ANY_WORD = ("random_forest", "random_tree", "rep_tree", "bagging", "adaboost")


def member_seed(member: Learner, word: int) -> int:
    """The word takes the place of the member's own seed, wherever it does so in Weka."""
    name = getattr(member, "name", None)
    if name in _TAKE_ANY_WORD or getattr(member, "takes_any_word", False):
        return word
    keeps_own = name == "jrip" or (name == "mlp" and word < 0)
    return member.seed_or(word % 2**31) if keeps_own else word % 2**31
