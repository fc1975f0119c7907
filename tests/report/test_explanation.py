import click
import numpy as np
import pytest
from matplotlib.image import imread

from brainbench.models.explanation import Outline, Pictures, Table
from brainbench.report.explanation import Renderer

ODD_NAME = "[red]$a_$\x1b[2J\n\x07"


@pytest.fixture
def render(tmp_path):
    return lambda *blocks, full=False: Renderer(80, full, tmp_path / "seen").section("Top", blocks)


def test_each_kind_of_block(render):
    table = Table("Votes", ("class", "rows", "share"), [("a", 12, 0.5), ("bb", 3, float("nan"))])
    outline = Outline("Tree", [(0, "size > 1"), (1, "leaf")])
    assert click.unstyle(render("Words.", table, outline)).splitlines() == [
        *("Top", "", "Words.", ""),
        *("Votes", "class  rows   share", "-" * 19, "a        12  0.5000", "bb        3       –"),
        *("", "Tree", "size > 1", "|   leaf"),
    ]


def test_small_and_large_numbers_keep_their_digits(render):
    text = render(Table("Factors", ("name", "factor"), [("a", 1.234e-30), ("b", np.inf), ("c", 1)]))
    assert "1.23e-30" in text
    assert "inf" in text


@pytest.mark.parametrize("full", [False, True])
def test_a_users_text_stays_text(render, full):
    blocks = (
        ODD_NAME,
        Table(ODD_NAME, [ODD_NAME] * 3, [[ODD_NAME] * 3]),
        Outline(ODD_NAME, [(0, ODD_NAME)]),
        Pictures(ODD_NAME, np.zeros((1, 1, 2, 2)), [ODD_NAME], [ODD_NAME]),
    )
    text = render(*blocks, full=full)
    assert text.count(r"[red]$a_$\x1b[2J\n\x07") == 11
    assert "\x1b[2J" not in text
    assert "\x07" not in text


def test_wide_and_long_tables_are_cut_unless_all_is_asked_for(render):
    header = ["attribute", "value", *(f"class{index}" for index in range(40))]
    table = Table("Wide", header, [[f"row{row}", "x" * 200, *range(40)] for row in range(100)])
    short, full = click.unstyle(render(table)), render(table, full=True)
    assert max(map(len, short.splitlines())) <= 80
    assert "Left out: 40 more rows and 20 more columns" in short
    assert "row99" in full
    assert "class39" in full
    assert "Left out" not in full


def test_a_long_outline_is_cut(render):
    assert "Left out: 1 more line." in render(Outline("Tree", [(0, "leaf")] * 201))


def test_each_picture_gets_its_file_and_masked_pixels_a_colour(render, tmp_path):
    grey, masked = (Pictures("", np.full((1, 1, 2, 2), each), [""], [""]) for each in (0.5, np.nan))
    render(grey, masked)
    colourful = [
        np.ptp(imread(tmp_path / name)[..., :3], axis=2).max() > 0.5
        for name in ("seen.png", "seen-2.png")
    ]
    assert colourful == [False, True]
