"""Telling models and datasets from the sizes, deviations and summaries that stand among them.

A row or column is passed over only if both its name and its values say that it holds no results.
If just one of the two says so, the table is refused.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from brainbench.metrics import Metric
from brainbench.tables.results import CELL, PLACE
from brainbench.tables.roles import Roles
from brainbench.tables.vocabulary import Suspicion, is_baseline, word

_PARTS_OF_DATA = {"train", "training", "val", "valid", "validation", "dev"}
# A model that guesses gets these on balanced classes; a perfect one gets 1 or 100.
_ROUND_SCORES = (0, 1, 10, 20, 25, 50, 100)
_NAMED = 8
_OUTSIDE = "Give all scores as numbers on one scale"


def vetted(rows: pd.DataFrame, metrics: list[Metric], roles: Roles, is_long: bool) -> pd.DataFrame:
    """Without what holds no results. A long table has said which names are models and datasets."""
    for place in [place for place in PLACE if place in rows]:
        rows = _without_summaries(rows, place, roles)
    suspicions = {axis: roles.suspicions(rows[axis].unique(), axis) for axis in CELL}
    doubts: dict[str, str] = {}
    for metric in metrics:
        means = _means(rows, metric)
        plain = {
            axis: [name for name in names if suspicions[axis][name] < Suspicion.STRONG]
            for axis, names in zip(CELL, means.axes, strict=True)
        }
        is_plain = rows[CELL].isin(plain).all(axis=1)
        bounds = usual_bounds(rows[is_plain] if is_plain.any() else rows, metric)
        for axis, other, table in (("model", "dataset", means), ("dataset", "model", means.T)):
            entries = [name for name in plain[other] if name not in doubts]
            lines = _Lines(table.loc[entries], plain[axis], axis, metric, bounds, is_long)
            for name in table.columns if entries else ():
                suspicion = suspicions[axis][name]
                if name in roles.kept or (suspicion and metric is not metrics[0]):
                    continue
                if lines.holds_no_results(name, suspicion):
                    roles.passed_over.append(name)
                    rows = rows[rows[axis] != name]
                elif reason := lines.doubt(name, suspicion):
                    doubts.setdefault(name, f"{name!r} is not understood as a {axis}: {reason}.")
    if doubts:
        reasons = list(doubts.values())
        more = [f"So it is with {len(reasons) - _NAMED} more."] if len(reasons) > _NAMED else []
        these = ", ".join(map(repr, list(doubts)[:_NAMED])) + (", ..." if more else "")
        ways = [(f"you want {these} left out", [("skip", name) for name in doubts])]
        if not any(_OUTSIDE in reason for reason in reasons):
            ways.append((f"you want {these} compared", [("keep", name) for name in doubts]))
        raise roles.doubt(" ".join(reasons[:_NAMED] + more), *ways)
    return rows


def with_plain_names(rows: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    plain = {axis: roles.below(Suspicion.STRONG, rows[axis].unique(), axis) for axis in CELL}
    return rows[rows[CELL].isin(plain).all(axis=1).to_numpy()]


def _means(rows: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Datasets × models, in the table's order."""
    cells = rows.assign(bad=np.isinf(rows[metric.name])).groupby(CELL)
    means = cells[metric.name].mean().mask(cells["bad"].any(), np.inf).unstack()
    return means.reindex(index=rows["dataset"].unique(), columns=rows["model"].unique())


def usual_bounds(rows: pd.DataFrame, metric: Metric) -> tuple[float, float]:
    """The metric's bounds, in fractions or in per cent as most of the models have it."""
    low, high = metric.bounds
    if not metric.higher_is_better or high not in (1, 100):
        return low, high
    typical = rows.groupby("model", sort=False)[metric.name].median()
    typical = typical[typical.between(0, 100, "right")]
    voters = [value for name, value in typical.items() if not is_baseline(name)] or list(typical)
    votes = [100 if value > 1 else 1 for value in voters]
    usual = max(votes, key=votes.count, default=high)
    return low / high * usual, usual


def _without_summaries(rows: pd.DataFrame, place: str, roles: Roles) -> pd.DataFrame:
    labels = list(rows[place].unique())
    if len(labels) > 1 and (parts := [x for x in labels if word(x) in _PARTS_OF_DATA]):
        raise roles.doubt(
            f"{parts[0]!r} is a part of the data, not a {place}.",
            ("only the other rows count", [("skip", name) for name in parts]),
        )
    plain = set(roles.below(Suspicion.STRONG, labels, place))
    summaries = [x for x in labels if x not in plain and not any(map(str.isdecimal, x))]
    if len(summaries) == len(labels):
        return rows
    roles.passed_over += summaries
    return rows[~rows[place].isin(summaries)]


class _Lines:
    """The models of a table, or its datasets, each set against those with plain names."""

    def __init__(
        self,
        table: pd.DataFrame,
        plain: list[str],
        axis: str,
        metric: Metric,
        bounds: tuple[float, float],
        is_long: bool,
    ) -> None:
        self._axis, self._metric, self._bounds, self._is_long = axis, metric, bounds, is_long
        self._values = dict(zip(table.columns, table.to_numpy(float).T, strict=True))
        within = table[plain].where(self._is_within(table[plain]))
        self._plain = within.loc[:, within.count() * 2 > table[plain].count()]
        self._typical = self._plain.median().median()

    def holds_no_results(self, name: str, suspicion: Suspicion) -> bool:
        if suspicion < Suspicion.STRONG:
            return bool(suspicion) and self._axis == "dataset" and self._sums_up(name, named=True)
        return (
            suspicion == Suspicion.CERTAIN
            or np.isnan(self._values[name]).all()
            or bool(self._oddity(name, named=True))
            or (not self._is_long and self._sums_up(name, named=True))
        )

    def doubt(self, name: str, suspicion: Suspicion) -> str | None:
        if oddity := self._oddity(name, named=False):
            return oddity
        if self._is_long:
            return None
        is_model = suspicion == Suspicion.SOME and self._axis == "model" and self._is_close(name)
        if suspicion and not is_model:
            return "its name says that it is none, but its values could be scores"
        if name in self._plain.columns[-3:] and self._sums_up(name, named=False):
            return "its values are the mean, deviation, mean rank or wins of the others"
        return None

    def _is_within(self, values: np.ndarray) -> np.ndarray:
        return np.isfinite(values) & (values >= self._bounds[0]) & (values <= self._bounds[1])

    @cached_property
    def _low_rows(self) -> set[str]:
        """Those far below the rest, if they close the table or are many. A hard dataset is not."""
        low = self._plain.max() < self._typical / 10
        return set(low.index[low if low.mean() >= 0.25 else low[::-1].cummin()[::-1]])

    def _others(self, name: str) -> pd.DataFrame:
        return self._plain.drop(columns=name, errors="ignore")

    def _oddity(self, name: str, *, named: bool) -> str | None:
        """Why the values are no scores. Less is needed if they are `named` as something else."""
        values = self._values[name][~np.isnan(self._values[name])]
        if not len(values):
            return None
        (low, high), outside = self._bounds, values[~self._is_within(values)]
        # A slip in one cell is refused later, with its line.
        if len(outside) > (0 if named else max(1, len(values) / 2)):
            if np.isinf(outside[0]):
                return f"its cells are no scores. {_OUTSIDE}"
            scale = f"{self._metric.name} is from {low:g} to {high:g} here"
            return f"it has {outside[0]:g}, but {scale}. {_OUTSIDE}"
        if len(outside) or not values.any() or (is_baseline(name) and not named):
            return None
        is_share = self._metric.higher_is_better and np.isfinite(high)
        if is_share and high == 100 and np.abs(values).max() <= 1:
            return "it has fractions where the others have per cent"
        is_model, may_be_poor = self._axis == "model", is_share and low == 0 and not named
        if may_be_poor and is_model and (stray := self._strays(name)):
            return stray
        if self._is_long and not named:
            return None
        middle = np.median(values)
        typical = self._others(name).median().median() if is_model else self._typical
        unlike = f"its values are about {middle:.3g}, and those of the others {typical:.3g}"
        if may_be_poor:
            # Hardly any model gets a tenth of the others' score; a deviation or a rank does.
            if (0 < middle < typical / 10) if is_model else name in self._low_rows:
                return unlike
        elif middle > 0 and typical > 0:
            ratio = max(middle / typical, typical / middle)
            is_time = any(part in self._metric.name.lower() for part in ("sec", "time"))
            across_one = values.min() > 1 >= typical or values.max() <= 1 < typical
            if ratio > 4 if named else (ratio > 30 and across_one and is_model and not is_time):
                return unlike
        if (named or (is_model and len(values) > 2)) and self._counts(name, values, named):
            return "it has whole numbers, unlike the others and far from them"
        return None

    def _strays(self, name: str) -> str | None:
        """How a model's values depart from the others' in ways that being poor does not explain."""
        rivals, values = self._rivals(name), self._values[name]
        least, most = rivals.min(axis=1), rivals.max(axis=1)
        is_fraction = (values > 0) & (values < 1) & (least > 10)
        is_fraction &= (100 * values > least - 10) & (100 * values < most + 10)
        for dataset in rivals.index[is_fraction]:
            return f"on {dataset!r} it seems to have a fraction where the others have per cent"
        above, below = (values > 1.15 * most).sum(), (values < least / 2).sum()
        is_erratic = rivals.shape[1] > 1 and min(above, below) >= max(2, len(values) / 5)
        if is_erratic and not self._is_long:
            return "it is far above all others on some datasets, and far below them on others"
        return None

    def _rivals(self, name: str) -> pd.DataFrame:
        others = self._others(name)
        return others.loc[:, [not is_baseline(other) for other in others.columns]]

    def _counts(self, name: str, values: np.ndarray, named: bool) -> bool:
        if np.any(values % 1) or (not named and np.isin(values, _ROUND_SCORES).all()):
            return False
        others = self._others(name).stack().dropna()
        return bool((others % 1 != 0).mean() > 0.5) and (named or not self._is_close(name))

    def _is_close(self, name: str) -> bool:
        """Whether nearly all values are within a quarter of the others' on the same entry."""
        others, values = self._rivals(name), self._values[name]
        least, most = others.min(axis=1), others.max(axis=1)
        far = (values < least - least.abs() / 4) | (values > most + most.abs() / 4)
        return bool(far.mean() <= 0.2) and not others.empty

    def _sums_up(self, name: str, *, named: bool) -> bool:
        """Whether the values follow from the others', up to rounding."""
        values = self._values[name]
        others = self._others(name) if named else self._plain.loc[:, :name].iloc[:, :-1]
        known = np.isfinite(values)
        if others.shape[1] < 2 or known.sum() < (1 if named else 2):
            return False
        ranks = others.rank(ascending=not self._metric.higher_is_better)
        summaries = [others.mean(axis=1), ranks.mean(axis=1), (ranks == ranks.min()).sum(axis=1)]
        summaries += [others.std(axis=1), others.std(axis=1, ddof=0)]
        digits = next(
            (n for n in range(6) if np.allclose(values.round(n)[known], values[known], 0)), 6
        )
        unit = 10.0**-digits
        if named:
            summaries += [others.agg(how, axis=1) for how in ("median", "max", "min", "sum")]
            summaries += [summaries[0].rank(ascending=not self._metric.higher_is_better)]
        else:
            unit = min(0.6 * unit, 0.06)
            if _chance_of_match(others, unit) > 1e-3:
                return False
        return any(np.all(np.abs(each - values)[known] <= unit) for each in summaries)


def _chance_of_match(others: pd.DataFrame, unit: float) -> float:
    """Roughly how often one more model or dataset would be within `unit` of the others' mean."""
    level = others.mean()
    scatter = (others - level).std(axis=1).median()
    chances = [unit / max(unit, spread) for spread in (level.std(), scatter)]
    return chances[0] * chances[1] ** (len(others) - 1)
