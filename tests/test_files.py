import pytest

from brainbench.errors import InputError
from brainbench.files import decode, replacing


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("dataset,a,b\nα=0.1,1.5,2.5\nx,1.234,2.345\n", "utf-8"),
        ("a,b\n\x1b[0m,é\n", "utf-8-sig"),
        ("# coding: cp1252\né", "utf-8"),
        ("§,é\n", "utf-8"),
        ("a,é\n1,22\n", "cp1252"),
        ("a,é\n1,€\n", "utf-16"),
    ],
)
def test_text_is_decoded_however_odd_it_looks(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InputError, match="file: this is not text"):
        decode(bytes(range(256)), "file")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]
