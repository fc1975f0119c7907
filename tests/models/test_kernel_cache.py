"""A cached kernel must be compiled again when anything that went into it changes."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

import brainbench
from brainbench.compiled.jit import _source_digest

ROOT = Path(brainbench.__file__).parent


def holds_kernels(name):
    return "._" in name or name.startswith("brainbench.compiled.")


@pytest.mark.parametrize(
    ("module", "record"),
    [("weka._j48", "learner.Folds"), ("weka._naive_bayes", "columns.SortedColumns")],
)
def test_reordering_a_record_changes_the_key(module, record, monkeypatch):
    name = import_module(f"brainbench.models.{module}").__name__
    before = _source_digest(name)
    place, class_name = record.split(".")
    fields = getattr(import_module(f"brainbench.models.{place}"), class_name)._fields
    monkeypatch.setattr(f"brainbench.models.{record}._fields", fields[::-1])
    _source_digest.cache_clear()
    after = _source_digest(name)
    _source_digest.cache_clear()
    assert after != before


def test_kernels_import_nothing_that_their_key_misses():
    missed = []
    for path in ROOT.rglob("_[a-z]*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                missed += [each.name for each in node.names if each.name.startswith("brainbench")]
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("brainbench"):
                missed += [
                    f"{path.name}: {each.name}"
                    for each in node.names
                    if not holds_kernels(f"{node.module}.{each.name}")
                    and not hasattr(getattr(import_module(node.module), each.name), "_fields")
                ]
    assert missed == []
