"""A built-in model's numbers may move only with a new `version`, or stored results go stale.

After raising a version, record it with `python -m tests.models.test_versions`.
"""

import json
from pathlib import Path

import pytest

from brainbench.experiment.folds import Resampling
from brainbench.experiment.plan import EVALUATION_VERSION
from brainbench.metrics.scoring import score_folds
from brainbench.models import BUILT_IN, model_class
from tests.synthetic import make_dataset

RECORD = Path(__file__).with_name("versions.json")
# Training in float32 amplifies the rounding differences between processors.
TOLERANCES = {"mlp": 0.02, "modular_network": 0.02, "implicit_memory": 0.02}


def fingerprint(name):
    model, numbers = model_class(name)(), []
    for dataset in (make_dataset(), make_dataset(150, 6, 0, classes=2, missing=0, seed=1)):
        folds = Resampling(repeats=1, folds=3).draw(dataset, seed=model.given_seed())
        scored = score_folds(model.predict_folds(dataset, folds).probabilities, dataset.y, folds)
        numbers += scored.scores.mean(axis=0).tolist()
    return {"version": [model.version, EVALUATION_VERSION], "scores": numbers}


def is_unmoved(name, old, new):
    tolerance = TOLERANCES.get(name, 1e-5)
    return new["scores"] == pytest.approx(old["scores"], rel=tolerance, abs=tolerance / 10)


@pytest.mark.parametrize("name", BUILT_IN)
def test_numbers_move_only_with_the_version(name):
    old, new = json.loads(RECORD.read_text())[name], fingerprint(name)
    assert new["version"] == old["version"], "run: python -m tests.models.test_versions"
    assert is_unmoved(name, old, new), f"{name} gives other numbers: raise its version"


if __name__ == "__main__":
    recorded = json.loads(RECORD.read_text())
    for name in BUILT_IN:
        if (new := fingerprint(name))["version"] != recorded.get(name, {}).get("version"):
            recorded[name] = new
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in recorded.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
