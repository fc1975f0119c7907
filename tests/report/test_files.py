"""The report's files, read by the programs that they are meant for."""

import csv
import html
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from brainbench import compare
from brainbench.report.figures.drawing import draw_figures
from brainbench.report.folder import write_report
from brainbench.report.formats.latex import table_latex
from brainbench.report.formats.terminal import report_text
from brainbench.report.score_tables import metric_table
from brainbench.report.text import latex, markdown, printable, shorten
from brainbench.tables.tables import read_means
from tests.report.made_up import make_study, with_gap, with_noise

MODELS = ["a_b&c%$", "=1+1", "<script>x</script>", "_$x_$|*y* \\end{x}"]
DATASETS = ["[x]", "Größe 中", "two\nlines", "a_long_name_" * 6, *map(str, range(5, 75))]


@pytest.fixture(scope="module")
def comparison():
    study = with_noise(make_study(DATASETS, MODELS, repeats=1, folds=3), levels=[5.0])
    return compare(with_gap(study, "5", "=1+1"), missing="drop-datasets", nemenyi=True)


@pytest.fixture(scope="module")
def report(comparison, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(comparison, folder, [])
    return folder


def run(*command, folder):
    if shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output[-2000:]
    return output


def test_every_table_and_figure_is_there(report, comparison):
    tables = ["summary", "datasets", "models", "tests", "missing", "noise", "nemenyi-accuracy"]
    tables += [prefix + name for name in comparison.metrics for prefix in ("", "tukey-", "pairs-")]
    figures = ["critical-difference", "tukey-intervals", "box-plots", "model-against-model"]
    figures += ["against-time", "against-noise"]
    expected = [f"tables/{name}.{kind}" for name in tables for kind in ("md", "csv", "tex")]
    expected += [f"figures/{name}.{kind}" for name in figures for kind in ("svg", "pdf")]
    assert [name for name in expected if not (report / name).is_file()] == []


def test_stats_json(report, comparison):
    record = json.loads((report / "stats.json").read_text(), parse_constant=pytest.fail)["accuracy"]
    tests = comparison.headline.tests
    assert record["mean_ranks"] == tests.mean_ranks
    assert record["friedman"]["statistic"] == tests.friedman.statistic
    assert record["anova"]["p"] == tests.anova.p
    assert record["tukey"][0].keys() >= {"a", "b", "difference", "p"}
    assert [record["wilcoxon_holm"][0][key] for key in "ab"] == MODELS[:2]


def test_csv_holds_no_formula_and_reads_back(report, comparison):
    for path in report.glob("tables/*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)
    for name in ("accuracy.csv", "cells.csv"):
        means = read_means(report / "tables" / name)
        pd.testing.assert_frame_equal(means, comparison.headline.means, check_names=False)


def test_markdown_shows_names_as_they_are(report):
    page = MarkdownIt().enable("table").render((report / "tables/accuracy.md").read_text())
    headings = re.findall(r"<th [^>]*>([^<]*)</th>", page)
    assert list(map(html.unescape, headings)) == ["Dataset", *MODELS]
    assert page.count("<strong>") == len(DATASETS)


@pytest.mark.parametrize("name", ["1. best", "- net", "# one", "![a](b)", "`x` ~~y~~ &amp;"])
def test_a_name_starts_no_markdown(name):
    assert html.unescape(MarkdownIt().render(markdown(name))) == f"<p>{name}</p>\n"


def test_one_dataset_gets_the_figures_that_make_sense():
    pictures = draw_figures(compare(with_noise(make_study(1))))
    assert [each.name for each in pictures] == ["box-plots", "against-time", "against-noise"]


def test_figures_show_names_as_they_are(report):
    assert set(MODELS) <= set(
        ElementTree.parse(report / "figures/box-plots.svg").getroot().itertext()
    )


def test_the_terminal_gets_no_control_characters():
    name = "red\x1b[31m"
    study = with_gap(make_study([name, "b", "c"], [name, "other"], name=name), name, name)
    text = report_text(compare(study, missing="drop-datasets"), 80, full=True)
    assert "\x1b[31m" not in text
    assert "red\\x1b[31m" in text


def test_shortened_names_stay_distinct():
    names = [f"{'x' * 30}{index}{'y' * 30}" for index in range(3)]
    short = set(shorten(names, 20).values())
    assert (len(short), max(map(len, short))) == (3, 20)


def test_latex_compiles_within_the_margins(report):
    wide = compare(make_study(50, [f"WIDE_MODEL_{index}" for index in range(14)]))
    alphabet = " ".join(latex(chr(code)) for code in range(0x400))
    extra = f"{table_latex(metric_table(wide, wide.headline))}\n{{\\raggedright {alphabet}\\par}}\n"
    source = (
        (report / "report.tex").read_text().replace(r"\end{document}", extra + r"\end{document}")
    )
    (report / "trial.tex").write_text(source)
    log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "trial.tex", folder=report)
    assert "Overfull \\hbox" not in log
    text = run("pdftotext", "-layout", "trial.pdf", "-", folder=report)
    assert all(name in text for name in [*MODELS[:3], "WIDE_MODEL_13", "on each dataset"])


@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_a_short_table_fits_a_papers_page(report, columns):
    (report / "paper.tex").write_text(
        rf"\documentclass[{columns}]{{article}}\usepackage[T1]{{fontenc}}"
        r"\usepackage{lmodern,booktabs,longtable,graphicx}"
        r"\begin{document}Text.\input{tables/summary.tex}\end{document}"
    )
    log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex", folder=report)
    assert "Overfull" not in log
    assert "Summary" in run("pdftotext", "paper.pdf", "-", folder=report)


def test_the_page_sorts_in_a_browser(report, comparison, tmp_path):
    page = (report / "index.html").read_text()
    assert not re.search(r'(src|href)="(?!data:)', page)
    probe = """<script>
    const table = document.getElementById("accuracy");
    const names = () => [...table.tBodies[0].rows].map(row => row.cells[0].textContent);
    const sorted = () => { table.tHead.rows[0].cells[2].firstChild.click(); return names(); };
    const headings = [...table.tHead.rows[0].cells].map(cell => cell.textContent);
    const seen = {headings, up: sorted(), down: sorted(), scripts: document.scripts.length};
    document.body.textContent = JSON.stringify(seen);
    </script>"""
    (tmp_path / "page.html").write_text(page.replace("</body>", probe))
    flags = ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    address = (tmp_path / "page.html").as_uri()
    dom = run("chromium", *flags, f"--user-data-dir={tmp_path}", address, folder=tmp_path)
    seen = json.loads(html.unescape(re.search(r"<body>(\{.*\})", dom)[1]))
    assert (seen["headings"], seen["scripts"]) == (["Dataset", *MODELS], 2)
    for key, ascending in (("up", True), ("down", False)):
        order = comparison.headline.means["=1+1"].sort_values(ascending=ascending).index
        assert seen[key] == list(map(printable, order))
