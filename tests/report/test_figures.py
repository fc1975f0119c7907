"""What makes saving figures quick must not change them."""

import subprocess
import sys

import matplotlib.style
import pytest
from matplotlib.font_manager import findfont, get_font
from matplotlib.textpath import TextPath

from brainbench.report.figures.canvas import _LATIN_FONT, STYLE, Drawing, render, single_axes
from tests.report.made_up import make_study, store_study


def test_the_small_font_sets_text_as_the_whole_one_does():
    text = "".join(map(chr, get_font(_LATIN_FONT).get_charmap())) + "AVTo fit Wy"
    small, whole = (
        TextPath((0, 0), text.replace("$", ""), prop=font) for font in (_LATIN_FONT, "DejaVu Sans")
    )
    assert small.vertices == pytest.approx(whole.vertices)


@pytest.mark.parametrize(("name", "is_latin"), [("naïve", True), ("наивный", False)])
def test_a_name_gets_a_font_that_has_its_letters(name, is_latin):
    with matplotlib.style.context(STYLE):
        figure, axes = single_axes(2, 2)
        axes.boxplot([[1, 2]], tick_labels=[name])  # which sets the text only when drawn
        render("boxes", Drawing(figure, ""))
        (label,) = axes.get_xticklabels()
        font = findfont(label.get_fontproperties())
    assert set(map(ord, name)) <= get_font(font).get_charmap().keys()
    assert ("Latin" in str(font)) == is_latin


def test_a_report_does_without_the_slowest_imports(tmp_path):
    folder = store_study(make_study(30, ["a", "b", "c"], 1, 2), tmp_path)
    script = (
        "import sys, brainbench; brainbench.compare(sys.argv[1], nemenyi=True, out=sys.argv[2]);"
        "print({'scipy.stats', 'statsmodels', 'sklearn', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, folder, tmp_path / "report"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
