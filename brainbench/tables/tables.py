"""Tables of results from elsewhere: wide (datasets by models), long, or Weka's."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from brainbench.data.readers.cells import spelled_alike
from brainbench.errors import InputError
from brainbench.metrics import METRICS, Metric
from brainbench.store.study import POOLED, T_TEST, Gap, with_pooled
from brainbench.tables import weka_import
from brainbench.tables.hints import AXES, Hints
from brainbench.tables.layout import Layout
from brainbench.tables.results import CELL, PLACE, SIZES, Origin, Results, absent_cells, rows_of
from brainbench.tables.roles import Doubt, Roles
from brainbench.tables.score_text import diagnosis
from brainbench.tables.sheet import Sheet, read_sheet
from brainbench.tables.vetting import usual_bounds, vetted, with_plain_names

_BASELINE = {*CELL, "data", "protocol"}  # as `check --update` writes it
_FOLDS = {*AXES, *SIZES}  # as a result folder has them
_SLACK = 1e-9  # a mean of perfect scores may come out a hair above the bound
_NO_HINTS = Hints()
_FURTHER_DOUBTS = 2  # which one suggested option may settle too


def read_means(path: Path, metric: Metric = METRICS["accuracy"]) -> pd.DataFrame:
    """Datasets × models, with NaN where a cell is empty or lacks some of its folds."""
    results = table_results(read_sheet(path), metric)
    if metric.name not in results.metrics:
        raise InputError(f"{path} has no column {metric.name!r}. Add one, or name another table.")
    means = with_pooled(results.scores).groupby(CELL)[metric.name].mean().unstack("model")
    return means.reindex(index=results.datasets, columns=results.models)


def table_results(sheet: Sheet, metric: Metric, hints: Hints = _NO_HINTS) -> Results:
    """`metric` is what the table holds if its header does not say."""
    try:
        return _read(sheet, metric, hints)
    except Doubt as doubt:
        ways = _working_ways(doubt, sheet, metric, replace(hints, metric_named=True))
        advice = [f"If {case}, give: {given.option()}" for case, given in ways]
        raise InputError("\n".join([str(doubt), *advice])) from None


def _working_ways(
    doubt: Doubt, sheet: Sheet, metric: Metric, hints: Hints, depth: int = _FURTHER_DOUBTS
) -> Iterator[tuple[str, Hints]]:
    """The ways that read the table, each with an answer to the doubts that it raises in turn."""
    for case, pairs in doubt.ways:
        given = hints.plus(pairs)
        try:
            _read(sheet, metric, given)
        except Doubt as further:
            for also, both in (
                _working_ways(further, sheet, metric, given, depth - 1) if depth else ()
            ):
                yield f"{case}, and {also}", both
                break
        except InputError:
            continue
        else:
            yield case, given


def _read(sheet: Sheet, metric: Metric, hints: Hints) -> Results:
    if is_wekas := weka_import.is_experimenter(sheet):
        sheet = weka_import.as_long_table(sheet)
    exact = is_wekas or any(own <= set(sheet.header) for own in (_BASELINE, _FOLDS))
    roles = Roles(sheet, metric, hints)
    sheet, layout = roles.sheet, Layout(roles, exact=exact)
    rows = layout.rows
    order = dict.fromkeys(["accuracy", "error_rate", *METRICS, *layout.metrics])
    metrics = _scored(
        rows, [layout.metrics[name] for name in order if name in layout.metrics], roles
    )
    _refuse_unnamed(rows, CELL, sheet)
    if not exact:
        # A long table that is taken for a wide one shows here, before its columns are judged.
        plain = with_plain_names(rows, roles)
        _refuse_copies(plain, roles)
        _refuse_ranks(plain, metrics[0], sheet)
        rows = vetted(rows, metrics, roles, layout.is_long)
        metrics = _scored(rows, metrics, roles)
        _refuse_misspelt(rows, sheet)
    _refuse_unnamed(rows, PLACE, sheet)
    _refuse_copies(rows, roles)
    notes = list(sheet.notes)
    for each in metrics:
        rows = _in_range(rows, each, roles, notes, bounded=not is_wekas)
    notes.insert(0, _what_was_read(sheet, rows, metrics))
    added = _added_to_folds(sheet, rows.index) if set(sheet.header) >= _FOLDS else {}
    rows = rows.assign(**added)
    if not exact and (passed := list(dict.fromkeys(roles.passed_over))):
        names = ", ".join(passed[:12]) + (", ..." if len(passed) > 12 else ".")
        notes.append(f"{sheet.name}: passed over, as holding no results: {names}")
    digests = {}
    if set(sheet.header) >= _BASELINE:
        data = np.array(sheet.columns[sheet.header.index("data")], object)[rows.index]
        digests = dict(zip(rows["dataset"], data, strict=True))
    return _results(sheet, rows, metrics, digests, notes)


def _added_to_folds(sheet: Sheet, rows: pd.Index) -> dict[str, np.ndarray]:
    """The columns of our own `folds.csv` that say how its folds may be used."""
    return {
        name: pd.to_numeric(np.array(column, object)[rows], errors="coerce")
        for name, column in zip(sheet.header, sheet.columns, strict=True)
        if name == T_TEST or name.endswith(POOLED)
    }


def _results(
    sheet: Sheet,
    rows: pd.DataFrame,
    metrics: list[Metric],
    digests: dict[str, str],
    notes: list[str],
) -> Results:
    datasets, models = tuple(rows["dataset"].unique()), tuple(rows["model"].unique())
    rows = rows.assign(
        # A label of its own, since nothing shows that another source had these folds.
        pairing="" if set(PLACE).isdisjoint(rows) else uuid.uuid4().hex,
        **{name: "1" for name in PLACE if name not in rows},
        **{name: np.nan for name in SIZES if name not in rows},
    )
    names = [each.name for each in metrics]
    added = [name for name in (*(name + POOLED for name in names), T_TEST) if name in rows]
    deviations = [f"{name}_sd" for name in names if rows[f"{name}_sd"].notna().any()]
    rows = rows[[*AXES, *names, *deviations, *SIZES, *added, "pairing"]]
    scores, gaps = _finished(rows, names[0], datasets, models)
    return Results(
        origins=(Origin(sheet.name, models),),
        datasets=datasets,
        models=models,
        metrics=dict(zip(names, metrics, strict=True)),
        scores=scores.assign(**{name: _numbered(scores[name]) for name in PLACE}),
        gaps=gaps,
        digests=digests,
        notes=tuple(notes),
    )


def _scored(rows: pd.DataFrame, metrics: list[Metric], roles: Roles) -> list[Metric]:
    if found := [each for each in metrics if rows[each.name].notna().any()]:
        return found
    raise roles.doubt(
        "it holds no scores that are understood. It needs a row for each dataset and a column for "
        f"each model, or the columns dataset, model and {roles.metric.name}. For a metric of "
        "another name, give --metric NAME with --better.",
        *roles.long_reading(),
    )


def _refuse_unnamed(rows: pd.DataFrame, axes: list[str], sheet: Sheet) -> None:
    for axis in filter(rows.__contains__, axes):
        for row in rows.index[rows[axis] == ""][:1]:
            raise sheet.error(row, f"the {axis} has no name. Fill it in, or remove the row.")


def _refuse_misspelt(rows: pd.DataFrame, sheet: Sheet) -> None:
    """Two names that look alike, and whose results would fit together, are meant to be one."""
    for axis in CELL:
        others = [each for each in AXES if each in rows and each != axis]
        for pair in spelled_alike(rows[axis].unique()):
            if not rows[rows[axis].isin(pair)].duplicated(others).any():
                row = rows.index[rows[axis] == pair[1]][0]
                raise sheet.error(
                    row, f"the {axis}s {pair[1]!r} and {pair[0]!r} look alike. Spell them one way."
                )


def _refuse_ranks(rows: pd.DataFrame, metric: Metric, sheet: Sheet) -> None:
    """Taken for scores, they would turn the verdict upside down."""
    scores, others = rows[metric.name], [axis for axis in ("dataset", *PLACE) if axis in rows]
    ranks = rows.groupby(others)[metric.name].rank()
    if (
        metric.name in METRICS
        and metric.higher_is_better
        and ranks.max() > 1
        and ranks.equals(scores)
    ):
        raise sheet.error(
            None, f"it holds ranks, not {metric.name}. Give --metric rank --better lower."
        )


def _refuse_copies(rows: pd.DataFrame, roles: Roles) -> None:
    sheet, keys = roles.sheet, [axis for axis in AXES if axis in rows]
    for row, copy in rows[rows.duplicated(keys)].head(1).iterrows():
        first = rows.index[(rows[keys] == copy[keys]).all(axis=1)][0]
        differing = [
            repr(roles.name(at))
            for at in roles.free
            if sheet.columns[at][row] != sheet.columns[at][first] and not roles.has_fractions(at)
        ]
        problem = f"a second result for {copy['model']!r} on {copy['dataset']!r}."
        if differing:
            problem += f" The two differ in {', '.join(differing[:5])}, which is not understood."
        raise roles.doubt(
            f"{problem} Remove one of the two, or number them in columns named repeat and fold.",
            *roles.long_reading(),
            row=row,
        )


def _in_range(
    rows: pd.DataFrame, metric: Metric, roles: Roles, notes: list[str], *, bounded: bool
) -> pd.DataFrame:
    """Refuse a cell that is no score, and give a fraction as one if the table has per cent."""
    sheet, name, values = roles.sheet, metric.name, rows[metric.name]
    low, high = usual_bounds(rows, metric) if bounded else (-np.inf, np.inf)
    wrong = np.isinf(values) | (values < low - _SLACK) | (values > high + _SLACK)
    for row, cell in rows[wrong].head(1).iterrows():
        row, at = int(cell.get(f"{name}_row", row)), int(cell[f"{name}_at"])
        text, title = sheet.columns[at][row], roles.name(at)
        problem = (
            diagnosis(text)
            if np.isinf(cell[name])
            else f"is no {name}, which is from {low:g} to {high:g} here. Correct it or, if the "
            "table holds another metric, name that with --metric NAME and --better."
        )
        raise roles.doubt(
            f"{text[:40]!r} under {title!r} {problem}",
            (f"{title!r} is to be left out", [("skip", title)]),
            row=row,
        )
    if high == 100 * metric.bounds[1] == 100:
        notes.append(f"{sheet.name} gives {name} in per cent; it is shown as a fraction.")
        return rows.assign(**{each: rows[each] / 100 for each in (name, f"{name}_sd")})
    return rows


def _what_was_read(sheet: Sheet, rows: pd.DataFrame, metrics: list[Metric]) -> str:
    counts = {axis: rows[axis].nunique() for axis in CELL}
    for place, within in (("repeat", ["dataset"]), ("fold", ["dataset", "repeat"])):
        if place in rows:
            groups = rows.groupby([axis for axis in within if axis in rows])
            counts[place] = int(groups[place].nunique().max())
    parts = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items()]
    of = metrics[0].name if len(metrics) == 1 else f"{len(metrics)} metrics"
    return f"{sheet.name} was read as {', '.join(parts[:-1])} and {parts[-1]}, with {of}."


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
