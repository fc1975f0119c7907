"""The one renderer of what models say about themselves: text for a terminal, and PNG files."""

import math
import numbers
import sys
import warnings
from pathlib import Path

import click

from brainbench.files import replacing
from brainbench.models.explanation import Block, Outline, Pictures, Table
from brainbench.report import table as report_table
from brainbench.report.formats.plain import paragraph, table_text
from brainbench.report.table import NO_NUMBER, Cell
from brainbench.report.text import printable, shorten

# Unless all is asked for, wide data would push everything else out of sight.
MOST_ROWS, MOST_COLUMNS, MOST_LINES = 60, 22, 200
_NARROWEST_TEXT = 30
_PICTURE_INCHES = 0.8


class Renderer:
    """Pictures are saved as `stem`.png, then `stem`-2.png and so on."""

    def __init__(self, width: int, full: bool, stem: Path) -> None:
        self._width, self._full, self._stem = max(width, _NARROWEST_TEXT), full, stem
        self._saved = 0

    def section(self, heading: str, blocks: list[Block]) -> str:
        title = click.style(paragraph(heading, self._width), bold=True, underline=True)
        return "\n\n".join(filter(None, [title, *map(self._block, blocks)]))

    def _block(self, block: Block) -> str:
        match block:
            case Table():
                return self._table(block)
            case Outline():
                return self._outline(block)
            case Pictures():
                return self._pictures(block)
        return paragraph(block, self._width)

    def _table(self, table: Table) -> str:
        most_rows, most_columns = (None, None) if self._full else (MOST_ROWS, MOST_COLUMNS)
        header = list(table.columns[:most_columns])
        rows = [row[:most_columns] for row in table.rows[:most_rows]]
        if not rows:
            return paragraph(f"{table.title}: none.", self._width)
        columns = [self._cells(values) for values in zip(*rows, strict=True)]
        hidden = {"rows": len(table.rows) - len(rows), "columns": len(table.columns) - len(header)}
        # Where the columns go on in a second panel, an attribute's value goes with its name.
        keys = 2 if len(columns) > 2 and all(map(_is_brief_text, columns[1])) else 1
        cells = [list(row) for row in zip(*columns, strict=True)]
        shown = report_table.Table("", table.title, header, cells, [], _left_out(hidden), keys)
        return table_text(shown, self._width)

    def _cells(self, values: tuple[str | int | float, ...]) -> list[Cell]:
        """One column. Its numbers lose their decimals only if all of them are whole."""
        longest = sys.maxsize if self._full else max(self._width * 2 // 3, _NARROWEST_TEXT)
        short = shorten((value for value in values if isinstance(value, str)), longest)
        whole = all(isinstance(value, str) or value % 1 == 0 for value in values)
        return [
            Cell(short[value]) if isinstance(value, str) else Cell(_number(value, whole), value)
            for value in values
        ]

    def _outline(self, outline: Outline) -> str:
        shown = outline.lines[: None if self._full else MOST_LINES]
        lines = ["|   " * depth + printable(text) for depth, text in shown]
        title = click.style(paragraph(outline.title, self._width), bold=True)
        return "\n".join([title, *lines, *_left_out({"lines": len(outline.lines) - len(shown)})])

    def _pictures(self, pictures: Pictures) -> str:
        self._saved += 1
        suffix = f"-{self._saved}" if self._saved > 1 else ""
        path = self._stem.with_name(f"{self._stem.name}{suffix}.png")
        save_pictures(pictures, path)
        return f"{paragraph(pictures.title + ':', self._width)}\n{printable(str(path))}"


def _is_brief_text(cell: Cell) -> bool:
    return cell.value is None and len(cell.text) <= _NARROWEST_TEXT


def _number(value: float, whole: bool) -> str:
    if math.isnan(value):
        return NO_NUMBER
    if isinstance(value, numbers.Integral) or (whole and abs(value) < 1e9):
        return str(int(value))
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.2e}"


def _left_out(counts: dict[str, int]) -> list[str]:
    parts = [
        f"{count:,} more {what[: -1 if count == 1 else None]}"
        for what, count in counts.items()
        if count
    ]
    return [f"Left out: {' and '.join(parts)}. Add --full to see all."] if parts else []


def save_pictures(pictures: Pictures, path: Path) -> None:
    """A grid of grey images, with masked pixels in blue."""
    import matplotlib.style

    from brainbench.report.figures.canvas import BLUE, STYLE, labels, single_axes

    rows, columns, height, width = pictures.images.shape
    aspect = min(max(height / width, 0.25), 4)
    greys = matplotlib.colormaps["gray"].with_extremes(bad=BLUE)
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables hold the names too
        figure, axes = single_axes(columns * _PICTURE_INCHES, rows * _PICTURE_INCHES * aspect)
        for row, images in enumerate(pictures.images):
            for column, image in enumerate(images):
                place = (column - 0.47, column + 0.47, row + 0.47, row - 0.47)
                axes.imshow(image, greys, vmin=0, vmax=1, extent=place, interpolation="nearest")
        axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="auto", frame_on=False)
        for axis, names in (axes.xaxis, pictures.column_labels), (axes.yaxis, pictures.row_labels):
            short = labels(names, 12)
            axis.set_ticks(range(len(names)), [short[name] for name in names])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.set_title(printable(pictures.title), pad=20)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            figure.savefig(draft, dpi=150, bbox_inches="tight")
