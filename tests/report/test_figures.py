"""What makes saving figures quick must not change them."""

import subprocess
import sys

import matplotlib.style
import pytest
from matplotlib.font_manager import findfont, get_font
from matplotlib.textpath import TextPath

from brainbench import compare
from brainbench.report.figures.canvas import _LATIN_FONT, STYLE, Drawing, render, single_axes
from brainbench.report.figures.process import draw_here, drawing_process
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


def test_a_second_process_draws_the_same_and_its_end_is_reported(capfd):
    with drawing_process() as draw:
        for models in ("ab", "cd"):
            comparison = compare(make_study(2, list(models), 1, 2))
            wait = draw(comparison)
            here = draw_here(comparison)()
            assert here
            assert wait() == here
        for _ in range(2):  # the second time, the process is gone already
            with pytest.raises(RuntimeError, match="status 1"):
                draw("no comparison")()
    assert "AttributeError" in capfd.readouterr().err


def test_a_report_does_without_the_slowest_imports(tmp_path):
    folder = store_study(make_study(30, ["a", "b", "c"], 1, 2), tmp_path)
    script = (
        "import sys, brainbench; brainbench.compare(sys.argv[1], nemenyi=True, out=sys.argv[2]);"
        "print({'scipy.stats', 'statsmodels', 'sklearn', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, folder, tmp_path / "report"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
