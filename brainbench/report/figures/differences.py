"""Figures of which models differ: the critical-difference diagram and Tukey's intervals."""

import math

from matplotlib.axes import Axes

from brainbench.report.comparison import Comparison
from brainbench.report.figures.canvas import (
    BLUE,
    GREY,
    ORANGE,
    ROW_INCHES,
    Drawing,
    labels,
    single_axes,
)
from brainbench.report.table import p_clause
from brainbench.report.wording import listing
from brainbench.stats.across import Tests
from brainbench.stats.anova import TukeyPair

_BAR_SPACING = 0.45  # in rows
_MOST_TICKS = 20


def critical_difference(comparison: Comparison) -> Drawing | None:
    tests = comparison.headline.tests
    if tests is None or tests.cliques is None:
        return None
    ranks, bars = tests.mean_ranks, tests.cliques.bars
    order = sorted(ranks, key=ranks.__getitem__)
    names, last, half = labels(order), len(order), math.ceil(len(order) / 2)
    first_row = 1 + _BAR_SPACING * len(bars)
    depth = first_row + half - 0.5
    figure, axes = single_axes(3.8, ROW_INCHES * depth)
    axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[])
    axes.set_xticks(range(1, last + 1, math.ceil(last / _MOST_TICKS)))
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    overhang = 0.03 * (last - 1)
    for position, model in enumerate(order):
        left = position < half
        row = first_row + (position if left else last - 1 - position)
        edge, side = (1 - overhang, -1) if left else (last + overhang, 1)
        colour = ORANGE if model == comparison.settings.procedure.control else "black"
        axes.plot([ranks[model]] * 2 + [edge], [0, row, row], color=colour, lw=0.7, clip_on=False)
        text = f"{names[model]} ({ranks[model]:.2f})"
        align = "right" if left else "left"
        axes.text(edge + side * overhang / 2, row, text, ha=align, va="center", color=colour)
    for index, bar in enumerate(bars):
        # A dot for each member, since a bar may end very near a model that it does not join.
        dots = [ranks[model] for model in bar], [0.5 + _BAR_SPACING * index] * len(bar)
        axes.plot(*dots, "o-", color=BLUE, lw=2, markersize=3.5, clip_on=False)
    if tests.nemenyi:
        _draw_ruler(axes, tests.nemenyi.critical_difference, last)
    return Drawing(figure, _diagram_caption(comparison, tests))


def _draw_ruler(axes: Axes, length: float, last: int) -> None:
    end = min(1 + length, last)
    marker = "|" if 1 + length <= last else ""  # one longer than the axis has no end to show
    axes.plot([1, end], [-1.5, -1.5], color="black", marker=marker, clip_on=False)
    axes.text((1 + end) / 2, -1.8, f"CD = {length:.2f}", ha="center", va="bottom")


def _diagram_caption(comparison: Comparison, tests: Tests) -> str:
    alpha = comparison.settings.procedure.alpha
    test = "Nemenyi's test" if tests.nemenyi else "Wilcoxon's test with Holm's adjustment"
    caption = (
        f"Mean ranks by {comparison.settings.metric} on {len(comparison.headline.counted)} "
        f"datasets; 1 is the best. A bar joins models of which no two differ significantly "
        f"({test}, all pairs, α = {alpha:g})."
    )
    if tests.cliques and tests.cliques.uncovered:
        pairs = [f"{a} with {b}" for a, b in tests.cliques.uncovered]
        caption += (
            f" Not shown to differ either, though no bar can join them: {listing(pairs, 12)}."
        )
    if tests.friedman and tests.friedman.deciding_p >= alpha:
        caption += (
            f" The Friedman test finds no difference ({p_clause(tests.friedman.deciding_p)})."
        )
    return caption


def tukey_intervals(comparison: Comparison) -> Drawing | None:
    """Each mean with half of Tukey's margin, so that intervals part just if a pair differs."""
    compared, tests = comparison.headline, comparison.headline.tests
    if tests is None or not tests.tukey:
        return None
    means = compared.counted.mean().sort_values(ascending=compared.metric.higher_is_better)
    reference, margin = comparison.reference, (tests.tukey[0].high - tests.tukey[0].low) / 4
    figure, axes = single_axes(4.4, ROW_INCHES * (len(means) + 1))
    axes.axvspan(
        means[reference] - margin, means[reference] + margin, color=ORANGE, alpha=0.12, lw=0
    )
    for row, (model, mean) in enumerate(means.items()):
        differs = any(_parts(pair, model, reference) for pair in tests.tukey)
        colour = ORANGE if model == reference else BLUE if differs else GREY
        axes.plot([mean - margin, mean + margin], [row, row], color=colour, marker="|")
        axes.plot(mean, row, "o", color=colour, markersize=4)
    axes.set_yticks(range(len(means)), list(labels(means.index).values()))
    axes.set(xlabel=compared.metric.title, ylim=(-0.7, len(means) - 0.3))
    procedure = comparison.settings.procedure
    return Drawing(
        figure,
        f"Mean {compared.metric.name} with Tukey's comparison intervals "
        f"({'unpaired' if procedure.unpaired else 'blocked by dataset'}, α = {procedure.alpha:g}). "
        f"Two models differ where their intervals do not overlap. Blue ones differ from "
        f"{reference}; grey ones are not shown to.",
    )


def _parts(pair: TukeyPair, model: str, reference: str) -> bool:
    return pair.better is not None and {pair.a, pair.b} == {model, reference}
