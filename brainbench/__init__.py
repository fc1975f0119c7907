"""Compare classifiers over many datasets, with Weka's folds and numbers."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0.dev0"

# Imported on first use, so that `brainbench --help` does not wait for numpy.
_EXPORTS = {
    "run": "brainbench.experiment.api",
    "compare": "brainbench.report.api",
    "load_dataset": "brainbench.data.api",
}
__all__ = ["__version__", *_EXPORTS]


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'brainbench' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)
