"""`brainbench models`."""

import inspect
import json
import shutil
import textwrap

import click

from brainbench.errors import InputError, suggest
from brainbench.models import BUILT_IN, learner_class


@click.command("models")
@click.argument("names", nargs=-1, metavar="[MODEL]...")
def command(names: tuple[str, ...]) -> None:
    """List the built-in models, with their parameters and defaults."""
    from brainbench.models.parameters import parameters_of

    for name in names:
        if name not in BUILT_IN:
            raise InputError(f"there is no model {name!r}. {suggest(name, BUILT_IN)}")
    for name in names or BUILT_IN:
        model = learner_class(name)
        summary = (inspect.getdoc(model) or "").partition("\n")[0]
        click.echo(_wrapped(f"{click.style(name, bold=True)}: {summary}", ""))
        for key, parameter in parameters_of(model).items():
            default = json.dumps(parameter.default)
            click.echo(_wrapped(f"{key} = {default}: {parameter.description}", "  "))
        if model.search_space:
            space = " and ".join(map(json.dumps, model.search_space))
            click.echo(_wrapped(f"tune: true tries the defaults and {space}", "  "))
        click.echo()


def _wrapped(text: str, indent: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=" " * 6)
