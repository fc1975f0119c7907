"""Small pieces of English."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int | None = None, last: str = "and") -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    shown = list(names)
    if most is not None and len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {last} ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)
