"""`brainbench explain`."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from brainbench.cli.options import data_dir_option, source_option
from brainbench.errors import InputError, suggest
from brainbench.files import file_name

if TYPE_CHECKING:
    import numpy as np

    from brainbench.data.dataset import Dataset
    from brainbench.models.estimator import Classifier
    from brainbench.models.explanation import Block
    from brainbench.models.learner import Learner

_SEED = 1  # so that the same command gives the same explanation
_CLASSES_SHOWN = 10


@click.command("explain")
@click.argument("name", metavar="MODEL")
@click.argument("data")
@click.option(
    "--row",
    type=click.IntRange(min=1),
    metavar="N",
    help="Hold this row of DATA out of training, and say why it gets its class. The first is 1.",
)
@click.option("--target", metavar="COLUMN", help="The class column.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="A column to leave out. Repeatable.")
@click.option("--keep", multiple=True, metavar="COLUMN", help="A column that looks like a leak.")
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="KEY=VALUE",
    help="A parameter of MODEL. Repeatable.",
)
@click.option("--full", is_flag=True, help="Cut no table or tree short.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results/explain",
    show_default=True,
    help="Folder for pictures, if the model draws any.",
)
@data_dir_option
@source_option
def command(
    name: str,
    data: str,
    row: int | None,
    params: tuple[str, ...],
    full: bool,
    out: Path,
    **loading: Any,
) -> None:
    """Show what a model learns, and why it decides a row as it does.

    MODEL is a built-in model or a Weka scheme string. DATA is a file, openml:ID or uci263:NAME.
    """
    from brainbench.data.request import DatasetRequest, SourceOptions
    from brainbench.data.sources import load_one
    from brainbench.report.explanation import Renderer
    from brainbench.report.text import printable

    name, learner = _make_learner(name, params)
    request = DatasetRequest(
        data, target=loading["target"], drop=loading["drop"], keep=loading["keep"]
    )
    options = SourceOptions(data_dir=loading["data_dir"], source=loading["source"] or "openml")
    dataset = load_one(request, options)
    for note in dataset.notes:
        click.echo(printable(note), err=True)
    held_out = _position(dataset, row) if row else None
    rows = _training_rows(dataset, held_out)
    model, dataset = _train(learner, dataset, rows)
    stem = file_name(f"{name}-{dataset.name}") + (f"-row{row}" if row else "")
    renderer = Renderer(shutil.get_terminal_size().columns, full, out / stem)
    heading = f"What {name} learned from {len(rows):,} rows of {dataset.name}"
    click.echo(renderer.section(heading, model.explain()))
    if held_out is not None:
        heading = f"Row {row}, which was held out of training"
        click.echo("\n" + renderer.section(heading, _decision(model, dataset, held_out)))


def _make_learner(text: str, params: tuple[str, ...]) -> tuple[str, "Learner"]:
    """The model's name, and the model."""
    from brainbench.experiment.config import make_config
    from brainbench.experiment.model_builder import Builder
    from brainbench.experiment.model_entries import translated, with_values
    from brainbench.metrics import METRICS
    from brainbench.models import BUILT_IN

    given = dict(map(_parameter, params))
    config = make_config({"datasets": "any", "models": text})
    try:
        entry = with_values(translated(config.models[0]), given)
        if entry.model not in BUILT_IN:
            raise InputError(f"only built-in models explain themselves. {suggest(text, BUILT_IN)}")
        return str(entry.name), Builder(config, METRICS["accuracy"]).build(entry).learner
    except InputError as error:
        raise InputError(f"{text}: {error}") from None


def _parameter(text: str) -> tuple[str, Any]:
    from brainbench.experiment.yaml_file import read_value

    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param {text!r} has no value. Write it as KEY=VALUE.")
    try:
        return key.strip(), read_value(value)
    except InputError as error:
        raise InputError(f"--param {text!r}: {error}") from None


def _training_rows(dataset: "Dataset", held_out: int | None) -> "np.ndarray":
    """Those that have a class, less the one held out."""
    chosen = dataset.y >= 0
    if held_out is not None:
        chosen[held_out] = False
    if not chosen.any():
        raise InputError(f"{dataset.name} has no other row with a class to learn from.")
    return chosen.nonzero()[0]


def _train(learner: Any, dataset: "Dataset", rows: "np.ndarray") -> tuple["Classifier", "Dataset"]:
    """The fitted model, and all of `dataset` as that sees it: through any filters."""
    from brainbench.models.meta.estimator import fitted_estimator
    from brainbench.models.meta.filtered import Filtered, transformed

    if reason := learner.declines(dataset):
        raise InputError(reason)
    fitted = learner.fit(dataset, rows, learner.seed_or(_SEED))
    for warning in learner.details(fitted).get("warnings", ()):
        click.echo(f"Warning: {warning}", err=True)
    if isinstance(learner, Filtered):
        attributes = fitted.filters[-1].training.attributes
        dataset = replace(dataset, X=transformed(fitted.filters, dataset.X), attributes=attributes)
        learner, fitted = learner.learner, fitted.model
    return fitted_estimator(learner, fitted, dataset), dataset


def _position(dataset: "Dataset", row: int) -> int:
    """Where a row of the file stands in the dataset."""
    (found,) = (dataset.row_numbers == row).nonzero()
    if not len(found):
        raise InputError(f"--row is {row}, but {dataset.name} has {len(dataset.y)} rows.")
    return int(found[0])


def _decision(model: "Classifier", dataset: "Dataset", index: int) -> list["Block"]:
    """The model's reasons, then its answer: the end is what stays on the screen."""
    from brainbench.models.explanation import Table

    row, label = dataset.frame(dataset.X[[index]]), dataset.y[index]
    (chances,) = model.predict_proba(row)
    truth = f"The data says {dataset.classes[label]}." if label >= 0 else "The data gives no class."
    if not chances.any():
        return [*model.explain(row), f"The model leaves the row unclassified. {truth}"]
    ranked = (-chances).argsort(kind="stable")[:_CLASSES_SHOWN]
    likeliest = [
        (str(model.classes_[each]), float(chances[each])) for each in ranked if chances[each]
    ]
    return [
        *model.explain(row),
        Table("Likeliest classes", ("class", "probability"), likeliest),
        f"The model says {model.predict(row)[0]}. {truth}",
    ]
