"""A faulty model costs its own cell and nothing else."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import brainbench
from brainbench.data.dataset import Dataset
from brainbench.experiment import api
from brainbench.experiment.schedule import Schedule
from brainbench.experiment.workers.local import LocalWorkers
from brainbench.models import BUILT_IN
from brainbench.store.folder import read_study
from tests.studies import IRIS, LABOR, faulty, invoke, numbers, study_of, write_config

FAULTS = {
    "raise": ("failed", "RuntimeError: deliberate [bold]fault"),
    "hang": ("timeout", "time limit of 600 s"),
    "exit": ("failed", "exited with status 7"),
    "sys.exit": ("failed", "SystemExit"),
    "killed": ("failed", "memory"),
    "segfault": ("failed", "SIGSEGV"),
    "nan": ("failed", "NaN"),
    "shape": ("failed", "shape (1, 3)"),
    "scores": ("failed", "sum to 1"),
}


def hurry(monkeypatch, model):
    """Only this model runs out of time, and soon. The others pass however busy the machine is."""

    def hurried(*arguments, make=Schedule._task):
        task = make(*arguments)
        return replace(task, seconds_allowed=0.3) if task.model_name == model else task

    monkeypatch.setattr(Schedule, "_task", hurried)


def test_each_fault_costs_only_its_own_cell(tmp_path, monkeypatch):
    hurry(monkeypatch, "hang")
    models = [*map(faulty, [*FAULTS, "print", "scribble", "none"]), "zero_r"]
    config = write_config(tmp_path, study_of(*models, time_limit=600))
    result = invoke("run", config, "--out", tmp_path / "out", "--jobs", 1)
    study = read_study(tmp_path / "out")

    assert result.exit_code == 1
    gaps = {gap.model: gap for gap in study.gaps}
    assert gaps.keys() == FAULTS.keys()
    for model, (kind, words) in FAULTS.items():
        assert gaps[model].kind == kind
        assert words in gaps[model].reason
        assert words in result.stderr
    for model in ("raise", "segfault"):
        assert "faulty_models.py" in gaps[model].details
    accuracy = study.scores.pivot(index="fold", columns="model", values="accuracy")
    assert set(accuracy) == {"print", "scribble", "none", "zero_r"}
    assert accuracy["print"].equals(accuracy["none"])
    assert "chatter" not in result.output
    log = (tmp_path / "out" / "models.log").read_text()
    assert log.count("chatter from Python") == log.count("chatter from C") == 3


def test_a_worker_that_grows_is_no_fault(tmp_path):
    growing = faulty("grow", seconds=1.1)  # loky looks at a worker's memory once a second
    assert brainbench.run(study_of(growing, folds=2), tmp_path, jobs=1).gaps == ()


def test_an_error_is_shown_once_and_tried_again(tmp_path):
    switch = tmp_path / "switch"
    switch.touch()
    content = study_of(faulty("raise", only_if=str(switch)), datasets=[IRIS, LABOR], repeats=2)
    arguments = "run", write_config(tmp_path, content), "--out", tmp_path / "out", "--jobs", 1
    first = invoke(*arguments)
    assert (first.exit_code, first.stderr.count("Traceback")) == (1, 1)
    assert "raise on iris and labor" in first.stderr
    switch.unlink()
    assert invoke(*arguments).exit_code == 0

    switch.touch()  # the scores stand, but their predictions cannot be had
    assert invoke(*arguments, "--save-predictions").exit_code == 1
    assert invoke(*arguments).exit_code == 0


def test_a_limit_is_summed_over_tasks_and_retried_only_when_raised(tmp_path):
    slow = faulty("none", seconds=0.3)
    cut = brainbench.run(study_of(slow, folds=6, time_limit=1), tmp_path, jobs=2)
    assert [gap.kind for gap in cut.gaps] == ["timeout"]
    assert len(cut.scores) < 4

    config = write_config(tmp_path, study_of(slow, folds=6, time_limit=1))
    again = invoke("run", config, "--out", tmp_path)
    assert again.exit_code == 1
    assert "nothing to compute" in again.stderr
    assert "Raise time_limit" in again.stderr

    whole = brainbench.run(study_of(slow, folds=6, time_limit=60), tmp_path, jobs=1)
    assert (whole.gaps, len(numbers(whole))) == ((), 6)


def test_a_timeout_is_tried_again_with_fewer_repeats(tmp_path, monkeypatch):
    def gaps(repeats):
        content = study_of(faulty("hang", only_if=str(switch)), repeats=repeats, time_limit=600)
        return [gap.kind for gap in brainbench.run(content, tmp_path, jobs=1).gaps]

    switch = tmp_path / "switch"
    switch.touch()
    with monkeypatch.context() as patch:
        hurry(patch, "hang")
        assert gaps(3) == ["timeout"]
    switch.unlink()
    assert [gaps(4), gaps(3), gaps(2)] == [["timeout"], ["timeout"], []]


def test_repeats_that_are_not_asked_for_use_up_no_time(tmp_path):
    brainbench.run(study_of("zero_r", repeats=4), tmp_path, jobs=1)
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database, database:
        database.execute("UPDATE cells SET work_seconds = 1200")
        for table in ("folds", "predictions"):
            database.execute(f"DELETE FROM {table} WHERE repeat = 1 AND fold = 1")
    assert brainbench.run(study_of("zero_r", time_limit=600), tmp_path, jobs=1).gaps == ()


@pytest.mark.parametrize("place", [(api, "load_all"), (Dataset, "__reduce_ex__")])
def test_a_run_that_is_out_of_memory_says_so(tmp_path, monkeypatch, place):
    """While it reads a dataset, and while it sends one to a worker."""
    monkeypatch.setattr(*place, lambda *_, **__: np.empty(2**62, np.uint8))
    config = write_config(tmp_path, study_of("zero_r"))
    result = invoke("run", config, "--out", tmp_path / "out", "--jobs", 1)
    assert (result.exit_code, "ran out of memory" in result.stderr) == (1, True)
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def broken(:\n", "SyntaxError"),
        ("import sys\nsys.exit()\n", "line 2"),
        ("import no_such_package\n", "no_such_package"),
        ("class Mien: ...\n", "Did you mean 'Mien'"),
        ("class Mine: ...\n", "not a classifier"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_bad_input(tmp_path, source, words):
    (tmp_path / "mine.py").write_text(source)
    config = write_config(tmp_path, study_of("mine.py:Mine"))
    result = invoke("run", config, "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert words in result.stderr
    assert not (tmp_path / "out").exists()


def test_tiny_tasks_travel_together_and_a_death_still_names_its_own(tmp_path, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "fatal", "tests.extending:Fatal")
    sizes, submit = [], LocalWorkers.submit
    monkeypatch.setattr(
        LocalWorkers, "submit", lambda self, jobs: sizes.append(len(jobs)) or submit(self, jobs)
    )
    content = study_of("zero_r", "fatal", "one_r", datasets=[IRIS, LABOR])
    study = brainbench.run(content, tmp_path, jobs=1)
    assert sizes == [1, 1, 1, 6]  # a warm-up for each model, then all the cells
    assert [(gap.model, "status 3" in gap.reason) for gap in study.gaps] == [("fatal", True)] * 2
    assert len(study.scores) == 12
