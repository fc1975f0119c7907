"""How kernels are compiled and kept. These tests guard our use of numba's private parts."""

import ast
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys

import brainbench
from brainbench.compiled.jit import Kernel, _holds_compiled_code, _source_digest, inner, kernel

ROOT = Path(brainbench.__file__).parent
CALLEE = """
from brainbench.compiled.jit import inner

@inner
def pick(values, place):
    return values[place] * {factor}
"""
CALLER = """
import sys
import numpy as np
from brainbench.compiled.jit import kernel
from brainbench.toy import pick

@kernel
def third(values):
    return np.full(1, pick(values, 2))

print("numba" in sys.modules)
try:
    print(third(np.arange(4.0)[:2])[0])  # past the view's end, but within its array
except IndexError:
    print("IndexError")
print("loaded" if third.dispatcher.stats.cache_hits else "compiled", "scipy.linalg" in sys.modules)
"""
START = "import brainbench; brainbench.__path__.append('.'); import caller"


def test_a_kernel_is_compiled_again_only_if_something_that_went_into_it_changes(tmp_path):
    def run(factor, checked=""):
        (tmp_path / "toy.py").write_text(CALLEE.format(factor=factor))
        settings = {
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
            "NUMBA_BOUNDSCHECK": checked or "0",
            "PYTHONPATH": str(ROOT.parent),
        }
        command = [sys.executable, "-B", "-c", START]
        printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings)
        return printed.decode().split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert run(1)[:3] == ["False", "2.0", "compiled"]
    assert run(1) == ["False", "2.0", "loaded", "False"]
    assert run(1, checked="1")[1:3] == ["IndexError", "compiled"]
    assert run(5)[1:3] == ["10.0", "compiled"]


@kernel
def fresh(size):
    return np.ones(size)


@inner
def halves(values):
    return values[: len(values) // 2], values[len(values) // 2 :]


@kernel
def upper_half(size):
    return halves(fresh(size))[1]


def test_arrays_that_pass_between_kernels_are_freed_once_and_no_sooner():
    upper_half(2)
    _nrt_python.memsys_enable_stats()
    before = rtsys.get_allocation_stats()
    kept = upper_half(6)
    held = rtsys.get_allocation_stats()
    assert kept.tolist() == [1, 1, 1]
    del kept
    after = rtsys.get_allocation_stats()
    _nrt_python.memsys_disable_stats()
    assert (held.mi_alloc, held.mi_free) == (before.mi_alloc + 1, before.mi_free)
    assert after.mi_free == before.mi_free + 1


def test_a_kernel_runs_where_its_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    assert kernel(lambda number: number + 1)(1) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: b"",
        lambda saved: saved[: len(saved) // 2],
        lambda saved: bytes(len(saved)),
        lambda saved: saved.replace(b"numba.core", b"numba.cone"),
        lambda saved: saved.replace(np.float64(1234.567).tobytes(), np.float64(7).tobytes()),
    ],
    ids=["empty", "cut", "zeros", "name", "machine code"],
)
def test_a_damaged_kernel_is_compiled_again_and_kept(tmp_path, monkeypatch, damage):
    def run():
        scale = kernel(lambda number: number * 1234.567)
        return scale(1.0), bool(scale.dispatcher.stats.cache_hits)

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    run()
    (path,) = tmp_path.glob("*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(1234.567, False), (1234.567, True)]


def test_a_closure_is_refused():
    step = 1
    with pytest.raises(TypeError, match="closure"):
        kernel(lambda number: number + step)


def test_reordering_a_record_changes_the_key(monkeypatch):
    name = import_module("brainbench.models.batch").__name__
    before = _source_digest(name)
    record = import_module("brainbench.resampling.folds").Folds
    monkeypatch.setattr(record, "_fields", record._fields[::-1])
    _source_digest.cache_clear()
    after = _source_digest(name)
    _source_digest.cache_clear()
    assert after != before


def test_kernels_use_nothing_that_their_key_misses():
    missed, kernels = [], 0
    for path in ROOT.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if "brainbench.compiled.jit" not in source:
            continue
        module = import_module(".".join(path.relative_to(ROOT.parent).with_suffix("").parts))
        own = [each.py_func for each in vars(module).values() if isinstance(each, Kernel)]
        used = {
            name for f in own if f.__module__ == module.__name__ for name in f.__code__.co_names
        }
        kernels += len(own)
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("brainbench"):
                missed += [
                    f"{path.name}: {each.name}"
                    for each in node.names
                    if (each.asname or each.name) in used
                    and not _holds_compiled_code(node.module)
                    and not _holds_compiled_code(f"{node.module}.{each.name}")
                    and not hasattr(getattr(sys.modules[node.module], each.name), "_fields")
                ]
    assert kernels > 100
    assert missed == []
