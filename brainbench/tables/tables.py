"""Tables of results from elsewhere: wide (datasets by models), long, or Weka's."""

import re
import uuid
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.errors import InputError
from brainbench.metrics import METRICS, Metric
from brainbench.store.cells import unguard
from brainbench.store.study import Gap
from brainbench.tables import weka_import
from brainbench.tables.results import CELL, PLACE, SIZES, Origin, Results, absent_cells, rows_of
from brainbench.tables.score_text import is_prose, read_scores
from brainbench.tables.sheet import Sheet, read_sheet

_SPELLINGS = {
    "dataset": ("datasets", "data_set", "data_sets", "dataset_name", "task", "problem"),
    "model": ("models", "model_name", "classifier", "classifiers", "classifier_name", "algorithm"),
    "repeat": ("run", "repetition", "seed"),
    "fold": ("split",),
    "accuracy": ("acc", "percent_correct"),
    "value": ("score", "result", "mean"),
}
_ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings}
_ROLES |= dict.fromkeys(("algorithms", "method", "methods", "learner", "scheme"), "model")
_SUMMARY = re.compile(
    r"(overall |grand )?(mean|average|avg|median|total|sum|overall|rank|wins|best|std|sd)s?\.?"
    r"([ _](rank(s|ing)?|acc|accuracy|score)\.?)?:?",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"(#_?|n_|num_|no_of_)?(instances|samples|rows|attributes|features|classes)"
)
_DECIMAL = re.compile(r"\d*[.,]\d+")
_ROW_NUMBERS = ("", "#", "no", "id", "index", "unnamed_0")
_ONE_FOLD = {"repeat": "1", "fold": "1"}


def read_means(path: Path, metric: str = "accuracy") -> pd.DataFrame:
    """Datasets × models, with NaN where a cell is empty or lacks some of its folds."""
    results = table_results(read_sheet(path), METRICS[metric])
    if metric not in results.metrics:
        raise InputError(f"{path} has no column {metric!r}. Add one, or name another table.")
    means = results.scores.groupby(CELL)[metric].mean().unstack("model")
    return means.reindex(index=results.datasets, columns=results.models)


def table_results(sheet: Sheet, metric: Metric) -> Results:
    """`metric` is what the table holds if its header does not say."""
    if weka_import.is_experimenter(sheet):
        sheet = weka_import.as_long_table(sheet)
    roles = [_role(title, metric) for title in sheet.header]
    known = METRICS | {metric.name: metric}
    notes = list(sheet.notes)
    if "dataset" in roles and "model" in roles:
        rows = _long_rows(sheet, roles, metric)
    else:
        rows = _wide_rows(sheet, roles, metric, notes)
    metrics = {name: known[name] for name in known if name in rows and rows[name].notna().any()}
    if not metrics:
        raise InputError(
            f"{sheet.where} holds no scores. It needs a row for each dataset and a column for each "
            f"model, or the columns dataset, model and {metric.name}. For a column of another "
            "name, give --metric NAME with --better."
        )
    keys = [*CELL, *(name for name in PLACE if name in rows)]
    for row in rows[rows.duplicated(keys)].head(1).itertuples():
        raise sheet.error(
            row.Index,
            f"a second result for {row.model!r} on {row.dataset!r}. Remove one of the two, or "
            "number them in columns named repeat and fold.",
        )
    datasets, models = tuple(rows["dataset"].unique()), tuple(rows["model"].unique())
    is_baseline = "data" in rows and "protocol" in roles  # as `check --update` writes it
    has_folds = len(keys) > len(CELL)
    rows = rows.assign(
        # A label of its own, since nothing shows that another source had these folds.
        pairing=uuid.uuid4().hex if has_folds else "",
        **{name: place for name, place in _ONE_FOLD.items() if name not in rows},
        **{name: np.nan for name in SIZES if name not in rows},
    )
    scores, gaps = _finished(rows, next(iter(metrics)), datasets, models)
    return Results(
        origins=(Origin(sheet.name, models),),
        datasets=datasets,
        models=models,
        metrics=metrics,
        scores=scores.assign(**{name: _numbered(scores[name]) for name in PLACE}),
        gaps=gaps,
        digests=dict(zip(rows["dataset"], rows["data"], strict=True)) if is_baseline else {},
        notes=tuple(notes),
    )


def _role(title: str, metric: Metric) -> str:
    """A column's name in our words, whatever its case and punctuation."""
    word = re.sub(r"[^\w#]+", "_", title.lower()).strip("_")
    return metric.name if word == metric.name.lower() else _ROLES.get(word, word)


def _names(sheet: Sheet, column: int, noun: str) -> list[str]:
    texts = sheet.columns[column]
    if "" in texts:
        raise sheet.error(
            texts.index(""), f"the {noun} has no name. Fill it in, or remove the row."
        )
    names = {text: unguard(text) for text in set(texts)}
    return [names[text] for text in texts]


def _long_rows(sheet: Sheet, roles: list[str], metric: Metric) -> pd.DataFrame:
    """A row for each cell or fold, with a column for each metric or columns of metric and value."""
    columns: dict[str, object] = {}
    for index, role in enumerate(roles):
        if role in columns:
            first = sheet.header[roles.index(role)]
            raise InputError(
                f"{sheet.where}: the columns {first!r} and {sheet.header[index]!r} both give the "
                f"{role}. Rename or remove one."
            )
        if role in (*CELL, *PLACE):
            columns[role] = _names(sheet, index, role)
        elif role in ("metric", "data"):
            columns[role] = sheet.columns[index]
        elif role.removesuffix("_sd") in (*METRICS, metric.name, "value", *SIZES):
            columns[role], deviations = read_scores(sheet, index)
            if not np.isnan(deviations).all():
                columns[f"{role}_sd"] = deviations
    rows = pd.DataFrame(columns)
    if "value" in rows and "metric" in rows:
        return _spread_metrics(rows, metric)
    if rows.columns.isin([*METRICS, metric.name]).any():
        return rows
    return rows.rename(columns={"value": metric.name, "value_sd": f"{metric.name}_sd"})


def _spread_metrics(rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Turn rows of metric and value into a column for each metric."""
    names = rows["metric"].map(lambda title: _role(title, metric))
    keys = [name for name in (*CELL, *PLACE) if name in rows]
    # A repeated result stays a row of its own, to be refused with its line.
    copies = rows.groupby([*keys, names]).cumcount()
    values = {name: rows["value"].where(names == name) for name in (*METRICS, metric.name)}
    spread = rows[keys].assign(**values, row=rows.index, copy=copies)
    return spread.groupby([*keys, "copy"], sort=False, as_index=False).first().set_index("row")


def _wide_rows(sheet: Sheet, roles: list[str], metric: Metric, notes: list[str]) -> pd.DataFrame:
    """A row for each dataset and a column for each model, or the other way round."""
    across, down = ("dataset", "model") if "model" in roles[:2] else ("model", "dataset")
    key = roles.index(down) if down in roles else 0
    places = {role: _names(sheet, roles.index(role), role) for role in PLACE if role in roles}
    if across == "dataset" and not set(roles).isdisjoint([*METRICS, metric.name, "value"]):
        raise InputError(f"{sheet.where} names models but no datasets. Add a column 'dataset'.")
    names = _names(sheet, key, down)
    if all(map(_DECIMAL.fullmatch, names)):
        raise sheet.error(0, f"{names[0]} is a score. Put the {down}s' names in the first column.")
    summaries = [name for name in dict.fromkeys(names) if _SUMMARY.fullmatch(name)]
    is_summary = np.isin(names, summaries)
    parts = {}
    for index, (title, role) in enumerate(zip(sheet.header, roles, strict=True)):
        if index == key or role in places or (index < key and role in _ROW_NUMBERS):
            continue
        if _SUMMARY.fullmatch(title) or _DESCRIPTION.fullmatch(role) or is_prose(sheet, index):
            summaries.append(title)
            continue
        if not title or title in parts or _DECIMAL.fullmatch(title):
            raise InputError(
                f"{sheet.where}: column {index + 1} is headed {title!r}. The header must give each "
                f"{across} a name of its own."
            )
        means, deviations = read_scores(sheet.blanked(index, is_summary), index)
        labels = {down: names, across: unguard(title), **places}
        part = pd.DataFrame({**labels, metric.name: means, f"{metric.name}_sd": deviations})
        parts[title] = part[~is_summary]
    if summaries:
        notes.append(f"{sheet.name}: passed over, as holding no results: {', '.join(summaries)}.")
    return pd.concat(parts.values()) if parts else pd.DataFrame()


def _finished(
    rows: pd.DataFrame, first_metric: str, datasets: tuple[str, ...], models: tuple[str, ...]
) -> tuple[pd.DataFrame, tuple[Gap, ...]]:
    """A cell is finished if it has a score on every fold that the table names for its dataset."""
    wanted = rows.drop_duplicates(["dataset", *PLACE])["dataset"].value_counts().to_dict()
    scored = rows[rows[first_metric].notna()].reset_index(drop=True)
    gaps = [
        Gap(dataset, model, "unfinished", f"it has {done} of {wanted[dataset]} folds")
        for (dataset, model), done in scored.groupby(CELL, sort=False).size().items()
        if done < wanted[dataset]
    ]
    finished = scored[~rows_of(scored, [(gap.dataset, gap.model) for gap in gaps])]
    absent = absent_cells(scored, datasets, models)
    gaps += [Gap(*cell, "unavailable", "the table has no score for it") for cell in absent]
    return finished, tuple(gaps)


def _numbered(labels: pd.Series) -> np.ndarray:
    """Repeats and folds count from 1, in the order in which the table first names them."""
    return pd.factorize(labels)[0] + 1
