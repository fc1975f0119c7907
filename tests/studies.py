"""Throwaway studies for tests of the runner."""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import yaml
from click.testing import CliRunner

from brainbench.cli import main
from brainbench.experiment.config import make_config
from brainbench.experiment.models import resolve_models
from brainbench.files import shipped_folder
from brainbench.metrics import SCORES

DATASETS = shipped_folder() / "datasets"
IRIS, LABOR = str(DATASETS / "iris.arff"), str(DATASETS / "labor.arff")
FAULTY = f"{Path(__file__).parent / 'experiment' / 'faulty_models.py'}:Faulty"


def faulty(fault, name=None, **params):
    return {"name": name or fault, "model": FAULTY, "params": {"fault": fault, **params}}


def study_of(*models, **settings):
    return {"datasets": [IRIS], "models": list(models), "repeats": 1, "folds": 3} | settings


def learner_of(entry, **tuning):
    return resolve_models(make_config(study_of(entry, tuning=tuning)))[0].learner


def write_config(folder, content, name="study"):
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(content))
    return path


def invoke(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def start(*arguments, **options):
    command = [sys.executable, "-m", "brainbench", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def numbers(study):
    """All that must not depend on how a study was run."""
    return study.scores[["dataset", "model", "repeat", "fold", *SCORES]]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
