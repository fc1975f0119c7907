"""A value means the same in a config and on the command line."""

import pytest

from brainbench.errors import InputError
from brainbench.experiment.yaml_file import YamlFile, read_value


def read_file(folder, text):
    (folder / "study.yaml").write_text(text)
    return YamlFile(folder / "study.yaml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((word, word) for word in ("no", "on", "2024-01-01", "2024_01", "1_0.5", "1:30", "=")),
        ("010", 10),
        ("1e-3", 0.001),
        ("true", True),
        ("", None),
        ("[28, 28]", [28, 28]),
        ("[openml:61, a.py:B]", ["openml:61", "a.py:B"]),
        ("[&a {b: 1, c: 2}, {<<: *a, c: 3}]", [{"b": 1, "c": 2}, {"b": 1, "c": 3}]),
    ],
)
def test_values(tmp_path, text, value):
    assert repr(read_value(text)) == repr(value)
    for start in ("", "%YAML 1.1\n---\n"):
        assert repr(read_file(tmp_path, f"{start}key: {text}").content["key"]) == repr(value)


@pytest.mark.parametrize(
    "text",
    ["[1", "{<<: {a: 1}, b: 2, b: 3}", "{[[1]]: 2}", "!!int ''", "&a [*a]", "[" * 600],
    ids=lambda text: text[:24],
)
def test_bad_values(tmp_path, text):
    with pytest.raises(InputError, match="as in a config"):
        read_value(text)
    with pytest.raises(InputError, match="not valid YAML"):
        read_file(tmp_path, f"key: {text}")


def test_a_merged_key_is_placed_where_it_was_written(tmp_path):
    file = read_file(tmp_path, "a: &a\n  b: 1\n  c: 2\nd:\n  <<: *a\n  c: 3\n")
    assert file.place(("d", "b")).endswith("line 2")
    assert file.place(("d", "c")).endswith("line 6")
