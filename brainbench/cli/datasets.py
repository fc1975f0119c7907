"""`brainbench datasets`."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from brainbench.cli.layout import unavailable_lines
from brainbench.cli.options import data_dir_option, source_option
from brainbench.report.formats.plain import columns_text
from brainbench.report.text import printable

if TYPE_CHECKING:
    from brainbench.data.sources import Outcome

_HEADINGS: tuple[str, ...] = (
    "dataset",
    "rows",
    "attributes",
    "classes",
    "missing",
    "duplicates",
    "imbalance",
)
_HEADINGS += ("target", "cached", "source")
_NUMBER_COLUMNS = range(1, 7)


class _Listing(NamedTuple):
    """What is printed of a dataset. Its rows are not kept, since a suite takes gigabytes."""

    position: int
    name: str
    cells: list[str]
    notes: tuple[str, ...]
    family: str | None
    problem: str | None


@click.command("datasets")
@click.argument("config_name", metavar="CONFIG")
@click.option("--fetch", is_flag=True, help="Download what is not cached yet.")
@data_dir_option
@source_option
def command(config_name: str, fetch: bool, data_dir: Path | None, source: str | None) -> None:
    """List a config's datasets, with their shapes and sources.

    Nothing is downloaded without --fetch. With it, the status is 1 if a dataset cannot be had.
    """
    from brainbench.cli.progress import TerminalObserver
    from brainbench.data.sources import load_each
    from brainbench.experiment.config import load_config

    config = load_config(config_name)
    options = config.source_options(data_dir, source)
    with TerminalObserver() as observer:
        outcomes = load_each(config.datasets, options, fetch=fetch, progress=observer.loading)
        listings = sorted(map(_listing, outcomes))
    # One line a dataset however narrow the terminal, so that grep works and no address is cut.
    click.echo(columns_text([_HEADINGS, *(each.cells for each in listings)], _NUMBER_COLUMNS))
    _print_notes(listings)
    problems = [(listing.name, listing.problem) for listing in listings if listing.problem]
    for line in unavailable_lines(problems):
        click.echo(printable(line), err=True)
    if fetch and problems:
        sys.exit(1)


def _listing(outcome: "Outcome") -> _Listing:
    from brainbench.data.request import Unavailable

    origin, found = outcome.origin, outcome.found
    counts: list[int | None] = [None] * 4
    if isinstance(found, Unavailable):
        if shape := origin.shape:
            counts = [shape.rows, shape.columns - 1, shape.classes, None]
        shares = ["?", "?"]
        target, cached, source, problem = "?", "no", origin.source, found.reason
        notes = origin.entry.notes if origin.entry else ()
    else:
        counts = [*found.X.shape, found.n_classes, found.missing_values]
        shares = [f"{found.duplicate_share():.1%}", f"{found.imbalance():,.1f}:1"]
        cached = "yes" if origin.is_download else "local"
        target, source, problem = found.target.name, found.source, None
        notes = found.notes
    numbers = ["?" if count is None else f"{count:,}" for count in counts]
    cells = [printable(cell) for cell in (found.name, *numbers, *shares, target, cached, source)]
    family = origin.entry.family if origin.entry else None
    return _Listing(outcome.position, found.name, cells, notes, family, problem)


def _print_notes(listings: list[_Listing]) -> None:
    lines = [f"{each.name}: {note}" for each in listings for note in each.notes]
    families = defaultdict(list)
    for each in listings:
        if each.family:
            families[each.family].append(each.name)
    lines += [f"Related: {', '.join(names)}." for names in families.values() if len(names) > 1]
    if lines:
        click.echo("\n".join(["", *map(printable, lines)]))
