"""The ARFF reader against liac-arff as the writer, its two ways against each other, and limits."""

import gzip
import subprocess
import sys

import arff as liac
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brainbench.data.readers import ReadOptions, arff, container, read_table
from brainbench.errors import InputError
from brainbench.files import shipped_folder

HEADER = "@relation r\n@attribute x numeric\n@attribute class {a,b,'c d'}\n@data\n"
# liac-arff writes a lone ? and braces without the quotes that they need.
LABELS = st.text("ab1 ,'\"%\\\té", min_size=1, max_size=5)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def relations(draw):
    kinds = st.just("NUMERIC") | st.lists(LABELS, min_size=1, max_size=4, unique=True)
    types = draw(st.lists(kinds, min_size=1, max_size=5))
    cells = [
        st.none() | (NUMBERS if kind == "NUMERIC" else st.sampled_from(kind)) for kind in types
    ]
    return types, draw(st.lists(st.tuples(*cells), min_size=1, max_size=8))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("arff") / "data.arff"


def read(path, text, *, fast):
    path.write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        if not fast:
            patch.setattr(arff, "plain_rows", lambda *_: None)
        return read_table(path, ReadOptions(encoding="utf-8"))


@settings(derandomize=True, max_examples=120, deadline=None)
@given(relations(), st.booleans(), st.booleans())
def test_reads_what_liac_arff_writes(path, relation, sparse, fast):
    types, rows = relation
    attributes = [(f"column {at}", kind) for at, kind in enumerate(types)]
    data = [dict(enumerate(row)) if sparse else list(row) for row in rows]
    text = liac.dumps({"relation": "r", "attributes": attributes, "data": data})
    table = read(path, text, fast=fast)
    for at, (name, kind) in enumerate(attributes):
        column = [row[at] for row in rows]
        if kind != "NUMERIC":
            assert table.attributes[at].values == tuple(kind)
            column = [None if cell is None else kind.index(cell) for cell in column]
        assert table.attributes[at].name == name
        np.testing.assert_array_equal(table.values[:, at], np.array(column, float))


NUMBER_FIELDS = ["1", " 2.5", "-1e3 ", "?", " ?", "", "nan", "inf", "'3'", "1 2", "0x1", "%", "+4"]
NUMBER_FIELDS += ["1_0", "1?", "-?", "<null>", "+nAn", "1e999", "1d2", "٣", "{0 1}"]
WORD_FIELDS = ["a", " b", "'c d'", "c d", "?", "'?'", "", "a % x", "a,", "a,{1}", "a,{2}", "'a"]
WORD_FIELDS += ["<null>", "+nAn", "a?", "a\x0b", "a}"]


@pytest.mark.parametrize("number", NUMBER_FIELDS)
def test_the_fast_way_agrees_with_the_careful_way(path, number):
    def outcome(word, fast):
        try:
            return str(read(path, f"{HEADER}1,a\n% note\n{number},{word}\n", fast=fast).values)
        except InputError as error:
            return str(error)

    for word in WORD_FIELDS:
        assert outcome(word, True) == outcome(word, False)


def test_lines_are_counted_across_pieces(path, monkeypatch):
    monkeypatch.setattr(container, "PIECE_BYTES", 50)
    rows = "".join(f"{at},a\n\n" for at in range(200))
    assert read(path, HEADER + rows, fast=True).values[:, 0].tolist() == list(range(200))
    with pytest.raises(InputError, match="line 405: 'z'"):
        read(path, f"{HEADER}{rows}1,z\n", fast=True)


def test_a_wide_file_is_not_parsed_a_row_at_a_time(path, monkeypatch):
    monkeypatch.setattr(container, "PIECE_BYTES", 50)
    batches, plain_rows = [], arff.plain_rows
    monkeypatch.setattr(arff, "plain_rows", lambda *each: batches.append(1) or plain_rows(*each))
    header = "".join(f"@attribute a{at} numeric\n" for at in range(60))
    rows = "".join(f"{at}," * 59 + "?\n" for at in range(100))
    table = read(path, f"@relation r\n{header}@data\n{rows}", fast=True)
    assert table.values[:, 58].tolist() == list(range(100))
    assert len(batches) == 1


def test_a_local_file_is_read_without_the_slow_libraries():
    script = (
        "import sys, brainbench; brainbench.load_dataset('datasets/credit-g.arff'); "
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=shipped_folder()).split()
    slow = b"filelock numba openml pandas pooch pyarrow requests scipy sklearn urllib3".split()
    assert b"numpy" in modules and set(slow).isdisjoint(modules)


def test_a_gzip_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "FREE_EXPANSION", 2**20)
    (bomb := tmp_path / "bomb.arff.gz").write_bytes(gzip.compress(b"0" * 2**24))
    with pytest.raises(InputError, match="times its size"):
        read_table(bomb)


def test_a_sparse_file_that_would_fill_memory_is_refused(path):
    header = "".join(f"@attribute a{at} numeric\n" for at in range(5000))
    with pytest.raises(InputError, match="past the limit"):
        read(path, f"@relation r\n{header}@data\n" + "{}\n" * 200_000, fast=False)


def test_a_cut_off_gzip_file_is_refused(tmp_path):
    (cut := tmp_path / "cut.arff.gz").write_bytes(gzip.compress(f"{HEADER}1,a\n".encode())[:-6])
    with pytest.raises(InputError, match="cannot be read"):
        read_table(cut)
