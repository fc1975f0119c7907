"""The figure of a noise sweep."""

from typing import Any

import pandas as pd
from matplotlib.lines import Line2D

from brainbench.report.comparison import Comparison
from brainbench.report.figures.canvas import COLOURS, Drawing, labels, panel_axes
from brainbench.report.score_tables import noise_curves
from brainbench.report.wording import count

_MOST_PANELS = 6
_MARKERS = "os^Dv"


def noise_figure(comparison: Comparison) -> Drawing | None:
    """A panel for each dataset and kind of noise or, if those are many, for each kind."""
    curves, metric = noise_curves(comparison), comparison.headline.metric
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
    for index, (axes, ((title, noise), curve)) in enumerate(zip(grid, panels.items(), strict=True)):
        for model, style in styles.items():
            points = curve[model].dropna()
            axes.plot(points.index, points, **style)
        axes.set(title=title, xlabel=f"Level of noise: {noise}")
        if index % 2 == 0:
            axes.set_ylabel(metric.title)
    handles = [Line2D([], [], **style) for style in styles.values()]
    names = list(labels(styles).values())
    corner = grid[:2][-1].get_position()
    figure.legend(handles, names, loc="upper left", bbox_to_anchor=corner.max, frameon=False)
    return Drawing(
        figure,
        f"{metric.title} on test rows with noise, of models that learned from clean rows. "
        "Level 0 is no noise.",
    )


def _panels(comparison: Comparison, curves: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    separate = curves.groupby(["dataset", "noise"])
    if len(separate) <= _MOST_PANELS:
        names = labels(curves.index.unique("dataset"))
        return {
            (names[dataset], noise): curve.droplevel(["dataset", "noise"])
            for (dataset, noise), curve in separate
        }
    panels = {}
    counted = curves[curves.index.isin(comparison.selection.datasets, level="dataset")]
    for noise, curve in counted.groupby("noise"):
        # A model that lacks a dataset gets no mean: it would be over other data than the rest.
        means = curve.groupby("level").agg(lambda scores: scores.mean(skipna=False))
        datasets = count(len(curve.index.unique("dataset")), "dataset")
        panels[f"Mean over {datasets}", noise] = means
    return panels
