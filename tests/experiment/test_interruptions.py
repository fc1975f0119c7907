"""A run that is stopped loses only its tasks in flight, and leaves nothing behind."""

import os
import resource
import signal
import time
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

import brainbench
from brainbench.experiment.workers import process
from brainbench.store.folder import read_study
from tests.studies import (
    IRIS,
    LABOR,
    faulty,
    invoke,
    is_gone,
    numbers,
    start,
    study_of,
    wait_until,
    write_config,
)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_finished_work_and_leaves_no_worker(tmp_path, stop):
    switch, out = tmp_path / "switch", tmp_path / "out"
    switch.touch()
    content = study_of(faulty("none"), faulty("hang", only_if=str(switch)))
    config = write_config(tmp_path, content)
    run = start("run", config, "--out", out, "--jobs", 1)
    wait_until(lambda: switch.read_text() and len(read_study(out).scores))
    children = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
    assert int(switch.read_text()) in children

    second = invoke("run", config, "--out", out)
    assert (second.exit_code, "in use" in second.stderr) == (2, True)

    # Ctrl-C goes to the whole process group.
    (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
    _, errors = run.communicate(timeout=60)
    wait_until(lambda: all(map(is_gone, children)), seconds=20)
    kept = read_study(out)
    assert set(kept.scores["model"]) == {"none"}
    assert [(gap.model, gap.kind) for gap in kept.gaps] == [("hang", "unfinished")]
    if stop != signal.SIGKILL:
        assert run.returncode == 130
        assert "Traceback" not in errors
        assert len(pd.read_csv(out / "folds.csv")) == 3

    switch.unlink()
    resumed = invoke("run", config, "--out", out, "--jobs", 1)
    assert (resumed.exit_code, "3 folds to compute" in resumed.stderr) == (0, True)


SUSPENDED = """
import os, time
from sklearn.dummy import DummyClassifier

class Suspended(DummyClassifier):
    def fit(self, X, y):
        if len(X) == 100:  # a real fold, and no warm-up
            time.perf_counter = lambda clock=time.perf_counter: clock() + 3600
            os.makedirs({woken!r}, exist_ok=True)
            time.sleep(0.1)
        return super().fit(X, y)
"""


def test_time_spent_suspended_counts_toward_no_limit(tmp_path, monkeypatch):
    """The clocks of the worker and of the run jump by an hour in the middle of a task."""
    woken = tmp_path / "woken"
    (tmp_path / "mine.py").write_text(SUSPENDED.format(woken=str(woken)))
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 3600 * woken.exists())
    monkeypatch.setattr(process, "time", clock)
    content = study_of(f"{tmp_path / 'mine.py'}:Suspended", time_limit=600)
    study = brainbench.run(content, tmp_path / "out", jobs=1)
    assert (woken.exists(), study.gaps, len(study.scores)) == (True, (), 3)


def test_a_full_disk_keeps_what_was_stored(tmp_path):
    content = study_of("zero_r", faulty("none"), datasets=[IRIS, LABOR], repeats=10, folds=10)
    clean = brainbench.run(content, tmp_path / "clean", jobs=2)
    out = tmp_path / "out"

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    config = write_config(tmp_path, content)
    run = start("run", config, "--out", out, "--jobs", 1, preexec_fn=limit_file_size)
    _, errors = run.communicate(timeout=120)
    assert run.returncode == 1
    assert "disk" in errors
    assert "Traceback" not in errors
    assert 0 < len(read_study(out).scores) < len(clean.scores)
    assert not list(out.glob("*.csv"))

    assert numbers(brainbench.run(content, out, jobs=1)).equals(numbers(clean))
