"""The command line. Each command is a module that parses, calls and prints.

Commands import the rest of brainbench inside their bodies, so that `--help` loads no numpy.
"""

import sys
import traceback
from importlib import import_module
from typing import Any, NoReturn

import click

from brainbench import __version__
from brainbench.errors import InputError
from brainbench.report.text import printable

COMMANDS = ("run", "stats", "check", "explain", "models", "datasets")


def _stop(error: Exception | str, status: int) -> NoReturn:
    click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
    sys.exit(status)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Give each kind of error its exit status."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except InputError as error:
            _stop(error, 2)
        except OSError as error:  # a full disk or a forbidden folder is no bug of ours
            _stop(error, 1)
        except MemoryError as error:
            detail = f" ({error})" if str(error) else ""
            remedy = "Use fewer or smaller datasets, fewer --jobs, or a machine with more memory."
            _stop(f"brainbench ran out of memory{detail}. Finished results are kept. {remedy}", 1)
        except KeyboardInterrupt:
            click.echo("Interrupted. Finished results are kept.", err=True)
            sys.exit(130)
        except Exception:
            traceback.print_exc()
            click.echo("This is a bug in brainbench. Stored results are unharmed.", err=True)
            sys.exit(3)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="brainbench")
def main() -> None:
    """Compare classifiers over many datasets, with Weka's folds and numbers.

    Start with: brainbench run quick && brainbench stats results/
    """
    # Output may go to a file in a code page that lacks χ, or the letters of a user's names.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
