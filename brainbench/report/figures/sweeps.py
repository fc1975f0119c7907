"""The figures of a noise sweep and of learning curves."""

from typing import Any

import pandas as pd
from matplotlib.lines import Line2D

from brainbench.report.comparison import Comparison
from brainbench.report.figures.canvas import COLOURS, Drawing, labels, panel_axes
from brainbench.report.sweeps import Sweep, sweep_curves
from brainbench.report.wording import count

_MOST_PANELS = 6
_MARKERS = "os^Dv"


def sweep_figure(comparison: Comparison, sweep: Sweep) -> Drawing | None:
    """A panel for each dataset and kind of condition or, if those are many, for each kind."""
    curves, metric = sweep_curves(comparison, sweep), comparison.headline.metric
    panels = {} if curves.empty else _panels(comparison, curves)
    if not panels:
        return None
    styles: dict[str, dict[str, Any]] = {
        model: {
            "color": COLOURS[index % len(COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "markersize": 3.5,
        }
        for index, model in enumerate(curves.columns)
    }
    figure, grid = panel_axes(len(panels), 2, 2.4 if len(panels) > 1 else 4, 2.0)
    for index, (axes, ((title, kind), curve)) in enumerate(zip(grid, panels.items(), strict=True)):
        for model, style in styles.items():
            points = curve[model].dropna()
            axes.plot(points.index, points, **style)
        axes.set(title=title, xlabel=sweep.axis.format(kind))
        if index % 2 == 0:
            axes.set_ylabel(metric.title)
    handles = [Line2D([], [], **style) for style in styles.values()]
    names = list(labels(styles).values())
    corner = grid[:2][-1].get_position()
    figure.legend(handles, names, loc="upper left", bbox_to_anchor=corner.max, frameon=False)
    return Drawing(figure, f"{metric.title} against {sweep.subject}. {sweep.note}")


def _panels(comparison: Comparison, curves: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    separate = curves.groupby(["dataset", "condition"])
    if len(separate) <= _MOST_PANELS:
        names = labels(curves.index.unique("dataset"))
        return {
            (names[dataset], kind): curve.droplevel(["dataset", "condition"])
            for (dataset, kind), curve in separate
        }
    panels = {}
    counted = curves[curves.index.isin(comparison.headline.counted.index, level="dataset")]
    for kind, curve in counted.groupby("condition"):
        # A model that lacks a dataset gets no mean: it would be over other data than the rest.
        means = curve.groupby("level").agg(lambda scores: scores.mean(skipna=False))
        datasets = count(len(curve.index.unique("dataset")), "dataset")
        panels[f"Mean over {datasets}", kind] = means
    return panels
