"""Plain text for the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from brainbench.report.wording import listing

MOST_NAMES = 8  # in one sentence


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def unavailable_lines(reasons: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each reason, from pairs of a dataset and why it cannot be had."""
    groups = defaultdict(list)
    for name, reason in dict(reasons).items():
        groups[reason].append(name)
    for reason, names in groups.items():
        yield f"Not available: {listing(names, MOST_NAMES)}. {reason}"
