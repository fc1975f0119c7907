"""Options that several commands share."""

from pathlib import Path

import click

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Folder with local copies of datasets that would otherwise be downloaded.",
)
source_option = click.option(
    "--source",
    type=click.Choice(["openml", "pinned"]),
    help="Where the uci263 catalog's datasets come from first.  [default: openml]",
)
