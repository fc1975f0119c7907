"""Errors that are the user's to fix."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do; the exit status is 2."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them if none is near."""
    names = list(valid)
    if nearest := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    if not names:
        return "There is none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
