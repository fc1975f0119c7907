"""The tables of the tests. One that the results give no ground for has no rows."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from brainbench.report.comparison import Comparison, MetricComparison
from brainbench.report.table import NO_NUMBER, Cell, Table, number, number_cell, p_cell
from brainbench.stats.across import Pair

_EMPTY = Cell(NO_NUMBER, math.nan)


def omnibus_table(comparison: Comparison) -> Table:
    """Whether the models differ at all, for each metric."""
    alpha = comparison.settings.procedure.alpha

    def outcome(statistic: float, p: float) -> list[Cell]:
        return [number_cell(statistic, 2), p_cell(p, alpha)]

    rows = []
    for name, compared in comparison.metrics.items():
        tests = compared.tests
        if tests is None or not (tests.friedman or tests.anova):
            continue
        ranks, anova = tests.friedman, tests.anova
        refined = ranks.iman_davenport if ranks else None
        optional = (
            ranks.permutation_p if ranks else None,
            anova.greenhouse_geisser_p if anova else None,
        )
        exact, corrected = (_EMPTY if p is None else p_cell(p, alpha) for p in optional)
        rows.append(
            [
                Cell(name),
                number_cell(len(compared.counted), 0),
                *(outcome(ranks.statistic, ranks.p) if ranks else [_EMPTY] * 2),
                *(outcome(refined.statistic, refined.p) if refined else [_EMPTY] * 2),
                exact,
                *(outcome(anova.statistic, anova.p) if anova else [_EMPTY] * 2),
                corrected,
            ]
        )
    header = ["Metric", "Datasets", "Friedman", "Friedman p", "I-D F", "I-D p", "Permutation p"]
    header += ["ANOVA F", "ANOVA p", "G-G p"]
    used = [index for index in range(len(header)) if any(row[index] != _EMPTY for row in rows)]
    return Table(
        "tests",
        "Do the models differ? Tests across datasets",
        [header[index] for index in used],
        [[row[index] for index in used] for row in rows],
        notes=[
            "Friedman's statistic is corrected for ties. I-D: Iman-Davenport. G-G: "
            f"Greenhouse-Geisser. ANOVA is {_design(comparison)}. Bold: p < {alpha:g}."
        ],
    )


def _design(comparison: Comparison) -> str:
    return "one-way (unpaired)" if comparison.settings.procedure.unpaired else "blocked by dataset"


def _p_matrix(comparison: Comparison, name: str, title: str, pairs: Sequence[Pair]) -> Table:
    alpha, paired = comparison.settings.procedure.alpha, {m for p in pairs for m in (p.a, p.b)}
    models = [model for model in comparison.selection.models if model in paired]
    cells = {frozenset((pair.a, pair.b)): p_cell(pair.p, alpha) for pair in pairs}
    rows = [
        [Cell(row), *(cells.get(frozenset((row, column)), _EMPTY) for column in models)]
        for row in (models if pairs else ())
    ]
    return Table(name, title, ["Model", *models], rows, notes=[f"Significant: p < {alpha:g}."])


def tukey_matrix(comparison: Comparison, compared: MetricComparison) -> Table:
    name = compared.metric.name
    title = f"Tukey HSD p-values for {name}, {_design(comparison)}"
    return _p_matrix(
        comparison, f"tukey-{name}", title, compared.tests.tukey if compared.tests else ()
    )


def rank_matrices(comparison: Comparison, compared: MetricComparison) -> list[Table]:
    name, tests = compared.metric.name, compared.tests
    if tests is None:
        return []
    title = f"Wilcoxon p-values for {name}, with Holm's adjustment over all pairs"
    tables = [_p_matrix(comparison, f"wilcoxon-{name}", title, tests.wilcoxon_holm)]
    if tests.nemenyi:
        title = f"Nemenyi p-values for {name}"
        tables.append(_p_matrix(comparison, f"nemenyi-{name}", title, tests.nemenyi.pairs))
    return tables


def pairs_table(comparison: Comparison, compared: MetricComparison) -> Table:
    """All pairs, with the size of each difference."""
    metric, tests = compared.metric, compared.tests
    alpha = comparison.settings.procedure.alpha
    header = ["A", "B", "Wins", "Ties", "Losses", "A − B", "Low", "High", "Wilcoxon p"]
    rows = [
        [
            Cell(pair.a),
            Cell(pair.b),
            *(number_cell(tally, 0) for tally in (pair.wins, pair.ties, pair.losses)),
            *(number_cell(gap, metric.decimals) for gap in (pair.difference, pair.low, pair.high)),
            p_cell(pair.p, alpha),
        ]
        for pair in (tests.wilcoxon_holm if tests else ())
    ]
    notes = [
        "Wins are the datasets on which A is better. Low and High bound the mean difference "
        f"({100 * (1 - alpha):g}% t interval for that pair alone). p has Holm's adjustment."
    ]
    if tests and tests.tukey:
        header += ["Tukey ±", "Tukey p"]
        notes.append("Tukey ± is the half-width of intervals that hold for all pairs at once.")
        for row, pair in zip(rows, tests.tukey, strict=True):
            row += [
                number_cell(pair.high - pair.difference, metric.decimals),
                p_cell(pair.p, alpha),
            ]
    title = f"All pairs of models: {metric.name}"
    return Table(f"pairs-{metric.name}", title, header, rows, notes=notes, keys=2)


def versus_table(comparison: Comparison) -> Table:
    """The control, or else the best model, against each of the others."""
    metric, tests = comparison.headline.metric, comparison.headline.tests
    if tests is None or not tests.wilcoxon_holm:
        return Table("versus", "", [], [])
    reference, alpha = comparison.reference, comparison.settings.procedure.alpha
    family = tests.control.wilcoxon_holm if tests.control else tests.wilcoxon_holm
    columns: dict[str, Sequence[Pair]] = {"Wilcoxon p": family, "Tukey p": tests.tukey}
    if tests.nemenyi:
        columns["Mean-rank p" if tests.control else "Nemenyi p"] = tests.deciding_pairs
    p_values = {
        title: {frozenset((pair.a, pair.b)): pair.p for pair in pairs}
        for title, pairs in columns.items()
        if pairs
    }
    rows = {}
    for pair in family:
        if reference not in (pair.a, pair.b):
            continue
        other, sign = (pair.b, 1) if pair.a == reference else (pair.a, -1)
        low, high = (number(sign * end, metric.decimals) for end in (pair.low, pair.high)[::sign])
        rows[other] = [
            Cell(other),
            Cell("/".join(map(str, (pair.wins, pair.ties, pair.losses)[::sign]))),
            Cell(number(sign * pair.difference, metric.decimals, "+"), sign * pair.difference),
            Cell(f"[{low}, {high}]"),
            *(p_cell(test[frozenset((reference, other))], alpha) for test in p_values.values()),
        ]
    return Table(
        "versus",
        f"{reference} against each other model: {metric.name}",
        ["Model", "W/T/L", "Diff.", f"{100 * (1 - alpha):g}% interval", *p_values],
        [rows[model] for model in comparison.summary.index if model in rows],
        notes=[
            f"W/T/L: datasets that {reference} wins, ties and loses. Diff.: its mean less the "
            f"other's. Wilcoxon p has Holm's adjustment for {len(family)} "
            f"comparison{'s' * (len(family) > 1)}."
        ],
    )


def significant_wins(comparison: Comparison, compared: MetricComparison) -> pd.DataFrame:
    """Weka's ranking: each model's significant wins and losses, over datasets and other models."""
    selection = comparison.selection
    datasets = compared.means.index.get_indexer(selection.datasets)
    models = compared.means.columns.get_indexer(selection.models)
    block = np.ix_(datasets, models, models)
    # Only where all pair up: a model that does not would rank as one that never wins or loses.
    paired = compared.folds.paired[block].sum(axis=(1, 2)) == len(models) * (len(models) - 1)
    outcomes = compared.folds.outcomes[block][paired]
    wins, losses = (outcomes > 0).sum(axis=(0, 2)), (outcomes < 0).sum(axis=(0, 2))
    columns = {"lead": wins - losses, "wins": wins, "losses": losses, "datasets": paired.sum()}
    ranking = pd.DataFrame(columns, selection.models)
    if compared.tests is None or len(models) < 2 or not paired.any():
        return ranking[:0]
    return ranking.sort_values("lead", ascending=False, kind="stable")


def ranking_table(comparison: Comparison, compared: MetricComparison) -> Table:
    name = compared.metric.name
    rows = [
        [Cell(model), *(number_cell(tally, 0) for tally in tallies)]
        for model, *tallies in significant_wins(comparison, compared).itertuples()
    ]
    header = ["Model", "Wins − losses", "Wins", "Losses", "Datasets"]
    notes = ["By corrected resampled t-tests of all pairs, on the datasets whose folds pair up."]
    return Table(
        f"ranking-{name}", f"Significant wins and losses: {name}", header, rows, notes=notes
    )
