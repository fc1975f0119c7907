"""Figures of the scores themselves: their spread, model against model, and their cost in time."""

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from brainbench.report.comparison import TIMES, Comparison
from brainbench.report.figures.canvas import (
    BLUE,
    GREY,
    ORANGE,
    ROW_INCHES,
    Drawing,
    labels,
    panel_axes,
    single_axes,
)
from brainbench.report.wording import count

_MOST_PANELS = 20


def box_plots(comparison: Comparison) -> Drawing | None:
    compared = comparison.headline
    if compared.tests is None:
        return None
    order = comparison.summary.index[::-1]
    if len(compared.counted) > 1:
        samples = [compared.counted[model] for model in order]
        spread = f"the {len(compared.counted)} datasets' means"
    else:
        scores, dataset = comparison.results.scores, compared.counted.index[0]
        folds = scores[scores["dataset"] == dataset].groupby("model")[compared.metric.name]
        samples = [folds.get_group(model).dropna() for model in order]
        spread = f"the folds of {dataset}"
    if max(map(len, samples)) < 2:
        return None
    figure, axes = single_axes(4.4, ROW_INCHES * (len(order) + 1))
    axes.boxplot(
        samples,
        orientation="horizontal",
        tick_labels=list(labels(order).values()),
        widths=0.6,
        showmeans=True,
        medianprops={"color": BLUE, "linewidth": 1.5},
        meanprops={"marker": "D", "markersize": 3, "mfc": ORANGE, "mec": ORANGE},
        flierprops={"markersize": 2.5, "mec": GREY},
    )
    axes.set_xlabel(compared.metric.title)
    return Drawing(
        figure,
        f"The spread of {compared.metric.name} over {spread}: quartiles, the median (line) and "
        "the mean (diamond). Whiskers reach at most 1.5 times the box's length.",
    )


def model_against_model(comparison: Comparison) -> Drawing | None:
    compared = comparison.headline
    if compared.tests is None or not compared.tests.wilcoxon_holm:
        return None
    reference, table = comparison.reference, compared.counted
    others = comparison.summary.index.drop(reference)[:_MOST_PANELS]
    names = labels([reference, *others], 22)
    low, high = table.min(axis=None), table.max(axis=None)
    limits = (low - 0.04 * (high - low), high + 0.04 * (high - low))
    ticks = [tick for tick in MaxNLocator(3).tick_values(*limits) if limits[0] <= tick <= limits[1]]
    side = 1.25 if len(others) > 3 else 1.7
    figure, panels = panel_axes(len(others), 4, side, side)
    for index, (axes, other) in enumerate(zip(panels, others, strict=True)):
        axes.plot(limits, limits, color=GREY, lw=0.6)
        size = 3.5 if len(table) < 60 else 2
        axes.plot(table[other], table[reference], "o", color=BLUE, ms=size, mew=0, alpha=0.7)
        axes.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, xlabel=names[other])
        if index % 4 == 0:
            axes.set_ylabel(names[reference])
    which = "each other model" if len(others) == table.shape[1] - 1 else "the best others"
    return Drawing(
        figure,
        f"{compared.metric.title} of {reference} against {which}, a point a dataset. {reference} "
        f"is the better {'above' if compared.metric.higher_is_better else 'below'} the diagonal.",
    )


def score_against_time(comparison: Comparison) -> Drawing | None:
    compared, summary = comparison.headline, comparison.summary
    if compared.tests is None or "total_seconds" not in summary or compared.metric.name in TIMES:
        return None
    summary = summary.assign(seconds=summary[TIMES].sum(axis=1, skipna=False))
    timed = summary[summary["seconds"] > 0].sort_values(compared.metric.name)
    if len(timed) < 2:
        return None
    seconds, scores = timed["seconds"].to_numpy(), timed[compared.metric.name].to_numpy()
    figure, axes = single_axes(4.0, max(2.4, 0.17 * len(timed)))
    axes.plot(seconds, scores, "o", color=BLUE, markersize=4.5, zorder=3)
    axes.set(xscale="log", xlabel="CPU seconds a fold", ylabel=compared.metric.title)
    axes.set_xlim(seconds.min() / 2, seconds.max() * 2)
    if seconds.max() < 30 * seconds.min():
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    bottom, top = axes.get_ylim()
    levels = (scores - bottom) / (top - bottom)
    heights = _spread_out(levels, 0.14 / figure.get_figheight())
    starts = np.log(seconds / seconds.min() * 2) / np.log(4 * seconds.max() / seconds.min())
    for name, start, level, height in zip(
        labels(timed.index).values(), starts, levels, heights, strict=True
    ):
        leader = ([start, 1, 1.06], [level, level, height])
        axes.plot(*leader, color="#bbbbbb", lw=0.5, transform=axes.transAxes, clip_on=False)
        axes.text(1.07, height, name, va="center", transform=axes.transAxes)
    caption = (
        f"Mean {compared.metric.name} against the CPU time to train and test on one fold, "
        f"averaged over {count(len(comparison.selection.datasets), 'dataset')}."
    )
    if untimed := len(summary) - len(timed):
        caption += f" Left out for want of a measurable time: {count(untimed, 'model')}."
    return Drawing(figure, caption)


def _spread_out(levels: np.ndarray, gap: float) -> np.ndarray:
    """Move ascending heights between 0 and 1 until neighbours are `gap` apart."""
    steps = gap * np.arange(len(levels))
    return np.minimum(np.maximum.accumulate(levels - steps), 1 - steps[-1]) + steps
