"""What all figures share: the style, the layout of panels, and saving."""

import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font
from matplotlib.text import Text

from brainbench.report.figures import Picture
from brainbench.report.text import shorten

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
ROW_INCHES = 0.22  # for one model's line
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.titley": 1.0,  # spares a search for the title's place on every draw
    "lines.linewidth": 1.0,
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "brainbench",  # the same results give the same bytes
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
_LATIN_FONT = Path(__file__).parent / "font" / "DejaVuSans-Latin.ttf"


class Drawing(NamedTuple):
    figure: Figure
    caption: str


def labels(names: Iterable[str], longest: int = 30) -> dict[str, str]:
    return shorten(names, longest)


def single_axes(width: float, height: float) -> tuple[Figure, Axes]:
    """Axes of this size in inches. The saved figure grows to hold the labels around them."""
    figure = Figure(figsize=(width, height))
    return figure, figure.add_axes((0, 0, 1, 1))


def panel_axes(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A grid of axes, each of this size in inches, with room for ticks and a title."""
    across, down = width + 0.5, height + 0.65
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(columns * across, rows * down))
    size = (width / across / columns, height / down / rows)
    corners = [(at % columns / columns, 1 - (at // columns + 1) / rows) for at in range(count)]
    return figure, [figure.add_axes((*corner, *size)) for corner in corners]


def _pin_axis_labels(figure: Figure) -> None:
    """Keep them where measuring the figure put them. Each format would search for that again."""
    for axes in figure.axes:
        for axis in axes.xaxis, axes.yaxis:
            to_axes = axis.label.get_transform() - axes.transAxes
            axis.set_label_coords(*to_axes.transform(axis.label.get_position()))


def _use_latin_font(figure: Figure) -> None:
    """A PDF embeds the letters it uses, and picking them from the whole of DejaVu Sans takes
    longer than drawing. A small part of the same font serves every figure that it covers."""
    texts = figure.findobj(Text)
    letters = {ord(letter) for text in texts for letter in text.get_text()}
    if letters <= get_font(_LATIN_FONT).get_charmap().keys():
        for text in texts:
            text.get_fontproperties().set_file(_LATIN_FONT)


def render(name: str, drawing: Drawing) -> Picture:
    box = drawing.figure.get_tightbbox().padded(0.08)
    _pin_axis_labels(drawing.figure)
    _use_latin_font(drawing.figure)  # only now do the ticks have their texts
    svg, pdf = io.BytesIO(), io.BytesIO()
    drawing.figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None})
    drawing.figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    return Picture(name, drawing.caption, box.width, svg.getvalue(), pdf.getvalue())
