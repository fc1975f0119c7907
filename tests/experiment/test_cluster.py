"""Runs on a real Dask scheduler and worker processes, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pandas as pd
import pytest

import brainbench
from brainbench.errors import InputError
from brainbench.store.folder import is_result_folder, read_study
from tests.experiment.test_faults import hurry
from tests.studies import (
    FAULTY,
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


@contextmanager
def dask(*arguments, folder):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([*command, *quiet], cwd=folder, start_new_session=True) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def scheduler_process(tmp_path):
    file = tmp_path / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file, folder=tmp_path) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield process


@pytest.fixture
def scheduler(scheduler_process, tmp_path):
    return json.loads((tmp_path / "scheduler.json").read_text())["address"]


@contextmanager
def workers(address, count, folder, *options):
    from distributed import Client

    with ExitStack() as stack:
        arguments = "worker", address, "--nthreads", 1, *options
        started = [stack.enter_context(dask(*arguments, folder=folder)) for _ in range(count)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        yield started


def test_a_cluster_that_loses_a_worker_gives_local_results(scheduler, tmp_path):
    model_file = tmp_path / "mine.py"
    shutil.copy(FAULTY.rpartition(":")[0], model_file)
    mine = {"name": "mine", "model": f"{model_file}:Faulty", "params": {"seconds": 0.1}}
    content = study_of("naive_bayes", mine, datasets=[IRIS, LABOR], repeats=5, folds=4)
    local = brainbench.run(content, tmp_path / "local", jobs=2)
    out = tmp_path / "out"
    with workers(scheduler, 2, tmp_path) as (_, doomed):
        run = start("run", write_config(tmp_path, content), "--out", out, "--scheduler", scheduler)
        wait_until(lambda: is_result_folder(out))
        model_file.unlink()  # workers cannot have read it from disk
        wait_until(lambda: _stored(out))
        os.killpg(doomed.pid, signal.SIGKILL)
        assert _stored(out) < len(local.scores)
        _, errors = run.communicate(timeout=180)
    assert run.returncode == 0, errors
    assert numbers(read_study(out)).equals(numbers(local))


def _stored(folder):
    try:
        return len(read_study(folder).scores)
    except InputError:  # the run has not begun
        return 0


def test_faults_stay_in_their_cells_and_a_killed_run_leaves_no_process(
    scheduler, tmp_path, monkeypatch
):
    hurry(monkeypatch, "hang")
    with workers(scheduler, 1, tmp_path):
        content = study_of(faulty("hang"), faulty("segfault"), "zero_r", time_limit=600)
        study = brainbench.run(content, tmp_path / "faults", scheduler=scheduler)
        assert {gap.model: gap.kind for gap in study.gaps} == {
            "hang": "timeout",
            "segfault": "failed",
        }
        assert set(study.scores["model"]) == {"zero_r"}

        switch = tmp_path / "switch"
        switch.touch()
        config = write_config(tmp_path, study_of(faulty("hang", only_if=str(switch))))
        run = start("run", config, "--out", tmp_path / "killed", "--scheduler", scheduler)
        hanging = int(wait_until(switch.read_text))
        run.kill()
        run.communicate()
        assert wait_until(lambda: is_gone(hanging), seconds=30)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_lost_scheduler_is_named_and_finished_folds_are_written(
    scheduler, scheduler_process, tmp_path, stop
):
    switch, out = tmp_path / "switch", tmp_path / "out"
    switch.touch()
    config = write_config(tmp_path, study_of(faulty("none"), faulty("hang", only_if=str(switch))))
    with workers(scheduler, 1, tmp_path):
        run = start("run", config, "--out", out, "--scheduler", scheduler)
        wait_until(lambda: switch.read_text() and _stored(out))
        os.kill(scheduler_process.pid, stop)
        _, errors = run.communicate(timeout=180)
    assert (run.returncode, f"{scheduler} was lost" in errors) == (1, True), errors
    assert "Traceback" not in errors, errors
    assert len(pd.read_csv(out / "folds.csv")) == len(read_study(out).scores) > 0


def test_a_worker_of_another_version_is_refused(scheduler, tmp_path):
    older = tmp_path / "older.py"
    older.write_text("import brainbench\nbrainbench.__version__ = '0.0.1'\n")
    with workers(scheduler, 1, tmp_path, "--preload", older):
        config = write_config(tmp_path, study_of("zero_r"))
        result = invoke("run", config, "--out", tmp_path / "out", "--scheduler", scheduler)
    assert result.exit_code == 2
    assert "has brainbench 0.0.1" in result.stderr
    assert not (tmp_path / "out").exists()
