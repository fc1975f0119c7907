"""`brainbench models`."""

import inspect
import json
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import click

from brainbench.errors import InputError, suggest
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.external.boosters import BOOSTERS
from brainbench.models.filters import FILTERS, filter_class

_SECTIONS: dict[str, Iterable[str]] = {
    "Built-in models": BUILT_IN,
    "Boosting libraries, which need the extra 'boosting'": BOOSTERS,
    "Filters, for a model's 'filters'": FILTERS,
}


@click.command("models")
@click.argument("names", nargs=-1, metavar="[NAME]...")
def command(names: tuple[str, ...]) -> None:
    """List the models and filters, with their parameters and Weka's names for them."""
    known = [name for section in _SECTIONS.values() for name in section]
    for name in names:
        if name not in known:
            raise InputError(f"there is no model {name!r}. {suggest(name, known)}")
    for name in names:
        _print(name)
    for heading, section in () if names else _SECTIONS.items():
        click.echo(f"{click.style(heading, underline=True)}\n")
        for name in section:
            _print(name)


def _print(name: str) -> None:
    summary, *lines = _booster_lines(name) if name in BOOSTERS else _declared_lines(name)
    click.echo(_wrapped(f"{click.style(name, bold=True)}: {summary}", ""))
    click.echo("".join(f"{_wrapped(line, '  ')}\n" for line in lines))


def _declared_lines(name: str) -> Iterator[str]:
    from brainbench.models.parameters import parameters_of
    from brainbench.models.weka.scheme_strings import letters

    kind = learner_class(name) if name in BUILT_IN else filter_class(name)
    yield (inspect.getdoc(kind) or "").partition("\n")[0]
    for key, parameter in parameters_of(kind).items():
        yield f"{key} = {json.dumps(parameter.default)}: {parameter.description}"
    yield from _space_lines(getattr(kind, "search_space", []))
    for weka_class, options in letters(name).items():
        yield f"In Weka: {weka_class}{f' ({text})' if (text := ', '.join(options)) else ''}"


def _booster_lines(name: str) -> Iterator[str]:
    classifier, settings, space = BOOSTERS[name]
    yield f"{classifier}, given categories and missing values as they are."
    yield f"It takes the library's parameters, and sets {json.dumps(settings)}"
    yield from _space_lines(space)


def _space_lines(space: list[Any]) -> Iterator[str]:
    if space:
        yield f"tune: true tries the defaults and {' and '.join(map(json.dumps, space))}"


def _wrapped(text: str, indent: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=" " * 6, break_on_hyphens=False
    )
