"""Which figures a report has, in their order."""

import warnings
from collections.abc import Callable
from functools import partial

import matplotlib.style

from brainbench.report.comparison import Comparison
from brainbench.report.figures import Picture
from brainbench.report.figures.canvas import STYLE, Drawing, render
from brainbench.report.figures.differences import critical_difference, tukey_intervals
from brainbench.report.figures.scores import box_plots, model_against_model, score_against_time
from brainbench.report.figures.sweeps import sweep_figure
from brainbench.report.sweeps import LEARNING_CURVES, NOISE

_FIGURES: dict[str, Callable[[Comparison], Drawing | None]] = {
    "critical-difference": critical_difference,
    "tukey-intervals": tukey_intervals,
    "box-plots": box_plots,
    "model-against-model": model_against_model,
    "against-time": score_against_time,
    "against-noise": partial(sweep_figure, sweep=NOISE),
    "learning-curves": partial(sweep_figure, sweep=LEARNING_CURVES),
}


def draw_figures(comparison: Comparison) -> list[Picture]:
    """Those that the results give ground for, about the chosen metric."""
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG still holds the letter
        drawings = ((name, draw(comparison)) for name, draw in _FIGURES.items())
        return [render(name, drawing) for name, drawing in drawings if drawing]
