"""However a user's model changes, its old result is not reused. If it does not change, it is."""

import os
import shutil
import sys
from importlib import import_module

import joblib
import pytest
from sklearn.tree import DecisionTreeClassifier

import brainbench
from brainbench.models.external.code import Snapshot
from tests.studies import study_of, write_config

PIPELINE = """
import importlib.util, json, os, sys, joblib
from pathlib import Path
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
HERE = Path(__file__).parent

def make():
    return make_pipeline({})
"""
IN_FIT = """
import importlib.util, json, os, sys
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier
HERE = Path(__file__).parent

def load(path):
    spec = importlib.util.spec_from_file_location("helper", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

class make(DecisionTreeClassifier):
    def fit(self, X, y):
        {}
        self.max_depth = DEPTH
        return super().fit(X, y)
"""
FROM_FILE = 'DecisionTreeClassifier(max_depth=json.loads((HERE / "depth.json").read_text()))'
BY_IMPORTLIB = IN_FIT.format('DEPTH = load(HERE / "helper.py").DEPTH')
#: The model's source, and the file that holds its depth. `lib` is on PYTHONPATH.
WAYS = {
    "nested from a file": (PIPELINE.format(FROM_FILE), "depth.json"),
    "nested from the environment": (
        PIPELINE.format('DecisionTreeClassifier(max_depth=int(os.environ["TREE_" + "DEPTH"]))'),
        None,
    ),
    "nested from joblib": (PIPELINE.format('joblib.load(HERE / "tree.joblib")'), "tree.joblib"),
    "importlib": (BY_IMPORTLIB, "helper.py"),
    "path added in fit": (
        IN_FIT.format('sys.path.append(str(HERE / "far")); from distant import DEPTH'),
        "far/distant.py",
    ),
    "file read in fit": (
        IN_FIT.format('DEPTH = int((HERE / "depth.json").read_text())'),
        "depth.json",
    ),
    "environment in fit": (IN_FIT.format('DEPTH = int(os.getenv("TREE_DEPTH"))'), None),
    "sibling": (IN_FIT.format("from through_sibling import DEPTH"), "lib/sibling.py"),
    "namespace package": (IN_FIT.format("from space.sizes import DEPTH"), "lib/space/sizes.py"),
    "second package": (IN_FIT.format("from first import DEPTH"), "lib/second/__init__.py"),
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def set_depth(folder, name, depth):
    if name.endswith(".joblib"):
        folder.mkdir(exist_ok=True)
        joblib.dump(DecisionTreeClassifier(max_depth=depth), folder / name)
    else:  # another length too, since Python knows a source by its length and its second
        write(folder / name, f"{'DEPTH = ' * name.endswith('.py')}{depth}" + "\n" * depth)


def test_every_way_of_changing_a_model_is_seen(tmp_path, monkeypatch):
    lib = tmp_path / "lib"
    write(lib / "through_sibling.py", "from sibling import DEPTH")
    write(lib / "first" / "__init__.py", "from second import DEPTH")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(lib), os.environ.get("PYTHONPATH", "")]))
    monkeypatch.syspath_prepend(lib)
    models = [{"name": way, "model": f"{way}/mine.py:make"} for way in WAYS]
    config = write_config(tmp_path, study_of(*models))

    def run(depth):
        monkeypatch.setenv("TREE_DEPTH", str(depth))
        for way, (source, name) in WAYS.items():
            write(tmp_path / way / "mine.py", source)
            if name:
                set_depth(tmp_path if name.startswith("lib") else tmp_path / way, name, depth)
        study = brainbench.run(config, tmp_path / "out", jobs=1)
        assert study.gaps == ()
        return study

    stumps, trees = run(1), run(3)
    assert (stumps.means["accuracy"] < 70).all()
    assert trees.means.query("accuracy < 90").index.tolist() == []
    assert run(3).scores.equals(trees.scores)  # times too, so nothing ran
    assert run(1).scores.equals(stumps.scores)


@pytest.mark.parametrize("way", ["nested from a file", "importlib"])
def test_equal_files_with_other_settings_are_other_models(tmp_path, way):
    source, name = WAYS[way]
    for depth in (1, 3):
        write(tmp_path / f"{depth}" / "mine.py", source)
        set_depth(tmp_path / f"{depth}", name, depth)
    models = [{"name": f"depth {depth}", "model": f"{depth}/mine.py:make"} for depth in (1, 3)]
    study = brainbench.run(write_config(tmp_path, study_of(*models)), tmp_path / "out", jobs=1)
    shallow, deep = study.means["accuracy"]
    assert shallow < 70 < 90 < deep


def test_a_copy_of_a_project_is_judged_by_its_own_files(tmp_path):
    first, copy = tmp_path / "first", tmp_path / "copy"
    write(first / "mine.py", BY_IMPORTLIB)
    set_depth(first, "helper.py", 1)
    study = brainbench.run(write_config(first, study_of("mine.py:make")), first / "out", jobs=1)
    shutil.copytree(first, copy)
    assert brainbench.run(copy / "study.yaml", copy / "out", jobs=1).scores.equals(study.scores)
    set_depth(copy, "helper.py", 3)
    assert brainbench.run(copy / "study.yaml", copy / "out", jobs=1).means["accuracy"].item() > 90


def test_what_a_library_reads_as_it_is_imported_is_no_input(tmp_path, monkeypatch):
    for name in ("zones", "prices"):
        write(tmp_path / name, "1")
    write(tmp_path / "site-packages" / "clocks.py", f"open({str(tmp_path / 'zones')!r}).close()")
    write(tmp_path / "mine.py", f"import clocks; open({str(tmp_path / 'prices')!r}).close()")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    code = Snapshot(tmp_path)
    module = code.add_file(tmp_path / "mine.py")
    with code.running():
        import_module(module)
    del sys.modules["clocks"]
    assert [name for name, _ in code.inputs()] == ["prices"]


def test_a_model_that_cannot_be_looked_into_is_computed_again(tmp_path):
    holder = "DecisionTreeClassifier(max_depth=2)).set_params(memory=Memory(lock=Lock())"
    source = PIPELINE.format(holder) + (
        "from threading import Lock\n"
        "class Memory(joblib.Memory):\n"
        "    def __init__(self, lock):\n"
        "        super().__init__()\n"
        "        self.lock = lock\n"
        "    __getstate__ = lambda self: vars(self)\n"
    )
    write(tmp_path / "mine.py", source)
    config = write_config(tmp_path, study_of("mine.py:make"))
    first, second = (brainbench.run(config, tmp_path / "out", jobs=1).scores for _ in range(2))
    assert first["accuracy"].equals(second["accuracy"])
    assert not first["fit_seconds"].equals(second["fit_seconds"])
