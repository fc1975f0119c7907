"""LaTeX for pdflatex: booktabs tables for any paper, and a document that holds them."""

import re
import string
import textwrap
from dataclasses import replace
from typing import NamedTuple

from brainbench.report.contents import Contents
from brainbench.report.figures import Picture
from brainbench.report.table import Cell, Table
from brainbench.report.text import latex, spelled_for_latex

# Widths are in digits of \footnotesize type, of which an A4 line with 2 cm margins holds 113.
_LINE = 112
_PADDING = 1.45  # between two columns
_MARK = 1.2
_LETTER_WIDTHS = {
    **dict.fromkeys(string.ascii_uppercase + "_w&%@#<>=+±−", 1.56),
    **dict.fromkeys("mMW…", 1.9),
    **dict.fromkeys("fjrst()-", 0.8),
    **dict.fromkeys("il.,:;[] ", 0.62),
}
_LONGEST_NAME = 24  # a longer text is broken into lines
_LONGEST_TEXT = 44
_MOST_LINES = 24  # a row cannot break across pages
_PAGE = 50  # lines that a float may have
_CAPTION_LINE = 60  # letters
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\emergencystretch}{6em}
\makeatletter % Tables stay where they stand.
\renewenvironment{table*}[1][]
  {\par\minipage{\linewidth}\def\@captype{table}}{\endminipage\par\bigskip}
\makeatother
\begin{document}"""
_NEEDS = r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,longtable,graphicx}."
_STYLE = r"""\footnotesize\setlength{\tabcolsep}{3pt}%
\renewcommand{\textbf}[1]{{\fontseries{b}\selectfont #1}}% bold, but no wider"""


class _Panel(NamedTuple):
    alignment: str
    head: list[str]
    rows: list[str]


def table_latex(table: Table) -> str:
    """Floats if the rows fit a page, else longtables. Columns that do not fit go to more panels."""
    table = _wrapped(table)
    marked, numeric = table.marked, table.numeric
    widths = [
        width + _PADDING + _MARK * mark
        for width, mark in zip(table.widths(_width), marked, strict=True)
    ]
    header = [
        _stacked(title, right, "b") for title, right in zip(table.header, numeric, strict=True)
    ]
    body, footer = (
        [list(map(_cell, row, marked)) for row in rows] for rows in (table.rows, table.footer)
    )
    panels = [
        _Panel(
            "".join("r" if numeric[at] else "l" for at in columns),
            [r"\toprule", _row(header, columns), r"\midrule"],
            [
                *(_row(row, columns) for row in body),
                *([r"\midrule"] if footer else []),
                *(_row(row, columns) + "*" for row in footer[:-1]),  # no page break between them
                *(_row(row, columns) for row in footer[-1:]),
            ],
        )
        for columns in table.panels(widths, _LINE)
    ]
    text = " ".join([f"{table.title}.", *table.notes])
    caption = rf"\caption{{{latex(text)}}}\label{{tab:{table.name}}}"
    continued = rf"\caption[]{{{latex(table.title)} (continued)}}"
    fits = _height(table) + len(text) / _CAPTION_LINE <= _PAGE
    lines = [_NEEDS]
    for index, panel in enumerate(panels):
        if index:
            lines.append(r"\addtocounter{table}{-1}")
        first = continued if index else caption
        lines += _floating(panel, first) if fits else _long(panel, first, continued)
    return "\n".join([*lines, ""])


def _height(table: Table) -> int:
    """Of a panel, in lines, with two for its rules."""
    rows = [table.header, *([cell.text for cell in row] for row in table.rows + table.footer)]
    return 2 + sum(1 + max(text.count("\n") for text in row) for row in rows)


def _floating(panel: _Panel, caption: str) -> list[str]:
    """Unlike a longtable, this works in a paper of two columns and shrinks to a narrow one."""
    return [
        r"\begin{table*}[tp]\centering",
        caption,
        _STYLE,
        r"\medskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{panel.alignment}}}",
        *panel.head,
        *panel.rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]


def _long(panel: _Panel, caption: str, continued: str) -> list[str]:
    return [
        r"\begingroup\setlength{\LTcapwidth}{\linewidth}",
        _STYLE,
        rf"\begin{{longtable}}{{{panel.alignment}}}",
        rf"{caption}\\",
        *panel.head,
        r"\endfirsthead",
        rf"{continued}\\",
        *panel.head,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *panel.rows,
        r"\end{longtable}",
        r"\endgroup",
    ]


def _row(cells: list[str], panel: list[int]) -> str:
    return " & ".join(cells[column] for column in panel) + r" \\"


def _width(text: str) -> float:
    return max(
        sum(_LETTER_WIDTHS.get(letter, 1.05) for letter in line) for line in text.split("\n")
    )


def _lines(text: str, longest: int) -> str:
    """Break a long text into lines, after a space or punctuation where it has any."""
    text = spelled_for_latex(text)
    lines = re.findall(rf".{{1,{longest}}}(?:$|(?<=[ _,(-]))|.{{{longest}}}", text)
    return "\n".join(lines[:_MOST_LINES]) + "…" * (len(lines) > _MOST_LINES)


def _wrapped(table: Table) -> Table:
    limits = [_LONGEST_NAME] * table.keys + [_LONGEST_TEXT] * (len(table.header) - table.keys)
    rows = [
        [
            Cell(_lines(cell.text, limit))
            if cell.value is None
            else cell._replace(text=cell.text.replace(" ± ", "±"))
            for cell, limit in zip(row, limits, strict=True)
        ]
        for row in table.rows
    ]
    header = [_lines(title, _LONGEST_NAME) for title in table.header]
    # On one line, a heading such as "Mean rank" is far wider than the numbers under it.
    header = [re.sub(r"^([A-Z]\S{2,}) (?=\S\S)", "\\1\n", title) for title in header]
    return replace(table, header=header, rows=rows)


def _stacked(text: str, right: bool = False, anchor: str = "t") -> str:
    if "\n" not in text:
        return latex(text)
    lines = r"\\".join(map(latex, text.split("\n")))
    return (
        rf"\begin{{tabular}}[{anchor}]{{@{{}}{'r' if right else 'l'}@{{}}}}{lines}\end{{tabular}}"
    )


def _cell(cell: Cell, room_for_mark: bool) -> str:
    text = _stacked(cell.text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    return rf"{text}\makebox[0.6em]{{{cell.mark}}}" if room_for_mark else text


def paragraph_latex(text: str) -> str:
    """A line may break inside a long name, after an underscore, a point or a comma."""
    words = (latex(word) for word in text.split(" "))
    breakable = (
        word.replace(r"\_", r"\_\allowbreak{}").replace(".", r".\allowbreak{}")
        if len(word) > _LONGEST_NAME
        else word
        for word in words
    )
    # Short source lines, since TeX's input buffer is finite.
    return textwrap.fill(" ".join(breakable), 100, break_long_words=False, break_on_hyphens=False)


def report_latex(contents: Contents, pictures: list[Picture]) -> str:
    def inputs(tables: list[Table]) -> list[str]:
        return [rf"\input{{tables/{table.name}.tex}}" for table in tables]

    parts = [_PREAMBLE, rf"\section*{{{latex(contents.title)}}}"]
    parts += map(paragraph_latex, [*contents.verdict, " ".join(contents.statistics)])
    parts += [r"\subsection*{Methods}", r"\input{methods.tex}", *inputs(contents.overview)]
    parts += [
        "\\begin{figure}[!htbp]\\centering\n"
        rf"\includegraphics[width={min(picture.inches / 6.7, 1):.2f}\linewidth,"
        rf"height=0.8\textheight,keepaspectratio]{{figures/{picture.name}.pdf}}"
        f"\n\\caption{{{paragraph_latex(picture.caption)}}}\n\\end{{figure}}"
        for picture in pictures
    ]
    for section in contents.sections:
        parts += [rf"\clearpage\section*{{{latex(section.title)}}}", *inputs(section.tables)]
    return "\n\n".join([*parts, "\\end{document}\n"])
