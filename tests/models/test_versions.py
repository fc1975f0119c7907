"""Numbers may move only with a new key, or stored results go stale.

Each case is recorded as a hash of its identity beside its scores. After raising a version, or
adding a model or a parameter, record the new cases with `python -m tests.models.test_versions`.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from brainbench.experiment.conditions import UNCHANGED
from brainbench.experiment.config import make_config
from brainbench.experiment.models import resolve_models
from brainbench.experiment.plan import make_plan
from brainbench.experiment.task import Task, evaluate
from brainbench.metrics import METRICS, STANDARD
from brainbench.models import BUILT_IN, learner_class
from brainbench.models.external import step as external
from brainbench.models.parameters import parameters_of
from brainbench.store.records import StoredFolds
from tests.synthetic import make_dataset, with_roles

RECORD = Path(__file__).with_name("versions.json")
# Training in float32 amplifies the rounding differences between processors.
TOLERANCES = {"mlp": 0.02, "modular_network": 0.02, "implicit_memory": 0.02}
#: Other values for the parameters whose type suggests none, with what they need to take effect.
OTHER_VALUES = {
    "folds": [{"folds": 4}],
    "base": [{"base": "one_r"}],
    "hidden": [{"hidden": 32}],
    "hidden_layers": [{"hidden_layers": [3, 2]}],
    "image_shape": [{"image_shape": [2, 3]}],
    "gamma": [{"gamma": 0.5}],
    "degree": [{"kernel": "poly", "degree": 2}],
    "coef0": [{"kernel": "poly", "coef0": 1}],
    "weighting": [{"k": 3, "weighting": each} for each in ("inverse", "similarity")],
}
NEAREST = "sklearn.neighbors.KNeighborsClassifier"
OTHER_CASES = {
    "encoded": {"models": {"model": NEAREST}},
    "scaled": {"models": {"model": NEAREST, "input": "scaled"}},
    "margins": {"models": {"model": "sklearn.linear_model.RidgeClassifier"}},
    "dataframe": {"models": {"model": "brainbench.models.NaiveBayes", "input": "dataframe"}},
    **{
        kind: {"noise": {"kind": kind, "levels": [0.4]}}
        for kind in ("uniform", "gaussian", "replace")
    },
    "rotation": {"noise": {"kind": "rotation", "levels": [20], "image_shape": [2, 3]}},
    "train_size": {"train_sizes": [30]},
    "split": {"split": 66, "folds": None},
    "loo": {"folds": "loo"},
    "group": {},
    "time": {},
}


def other_values(name, parameter):
    if name in OTHER_VALUES:
        return OTHER_VALUES[name]
    default, schema = parameter.default, parameter.adapter.json_schema()
    choices = [value for part in schema.get("anyOf", [schema]) for value in part.get("enum", [])]
    if isinstance(default, bool):
        choices = [not default]
    elif isinstance(default, int | float):
        choices.append((default / 2 or 0.1) if isinstance(default, float) else default // 2 or 2)
    values = [value for value in choices if value != default] or [2]
    return [{name: value} for value in values]


def cases():
    found = {name: {"models": "naive_bayes"} | case for name, case in OTHER_CASES.items()}
    for model in BUILT_IN:
        found[model] = {"models": model}
        for name, parameter in parameters_of(learner_class(model)).items():
            for params in other_values(name, parameter):
                found[f"{model} {params}"] = {"models": {"model": model, "params": params}}
    return found


def fingerprint(name):
    config = make_config({"datasets": "made", "repeats": 1, "folds": 3} | cases()[name])
    datasets = [make_dataset(150, 6, 0, classes=2, missing=0, seed=1, name="pixels")]
    if "image_shape" not in repr(cases()[name]):
        datasets.append(make_dataset())
    if name in ("group", "time"):
        datasets = [with_roles(each, **{name: np.arange(len(each.y)) // 4}) for each in datasets]
    plan, keys, numbers = make_plan(config, resolve_models(config), STANDARD, datasets), [], []
    stored = {m.name: m for m in METRICS.values() if m.needs_predictions}
    for cell in plan.cells:
        problem, learner = cell.problem, cell.model.learner
        conditions = {"": plan.conditions[-1]} if plan.conditions[1:] else {"": UNCHANGED}
        task = Task(
            "", learner, problem.resampling, problem.resampling.places(), conditions, stored
        )
        rows, scores, _ = evaluate(task, problem.dataset)[""]
        counts = StoredFolds(rows, []).counts(problem.dataset.classes, None)
        scores |= {m.name: m.function(counts) for m in METRICS.values() if not m.is_stored}
        numbers += [round(float(np.nansum(each)) / len(each), 7) for each in scores.values()]
        # The key of a user's model holds versions of packages, which differ between machines.
        keys.append(external.VERSION if learner.is_opaque else cell.keys[-1])
    keys += [metric.version for metric in METRICS.values()]
    return {"key": hashlib.sha256(repr(keys).encode()).hexdigest()[:8], "scores": numbers}


@pytest.mark.parametrize("name", cases())
def test_numbers_move_only_with_the_key(name):
    old, new = json.loads(RECORD.read_text()).get(name, {}), fingerprint(name)
    assert new["key"] == old.get("key"), "run: python -m tests.models.test_versions"
    tolerance = TOLERANCES.get(name.split()[0], 1e-5)
    unmoved = pytest.approx(old["scores"], rel=tolerance, abs=tolerance / 10)
    assert new["scores"] == unmoved, f"{name} gives other numbers: raise its version"


if __name__ == "__main__":
    recorded, lines = json.loads(RECORD.read_text()), []
    for name in cases():
        old, new = recorded.get(name, {}), fingerprint(name)
        lines.append(
            f"{json.dumps(name)}: {json.dumps(old if new['key'] == old.get('key') else new)}"
        )
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
