"""Loading one dataset from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from brainbench.data.dataset import Dataset
from brainbench.data.request import DatasetRequest, RowRange, SourceOptions
from brainbench.data.sources import load_one


def load_dataset(
    path: str | Path,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    name: str | None = None,
    test: str | Path | RowRange | None = None,
    **reading: Any,
) -> Dataset:
    """Load a file, `openml:ID` or `uci263:NAME`.

    The arguments are the keys of a config's `datasets` entry. `reading` takes `member`, `sheet`,
    `encoding`, `separator`, `decimal`, `header` and `nominal`.
    """
    request = DatasetRequest(
        os.fspath(path),
        name=name,
        target=target,
        drop=(drop,) if isinstance(drop, str) else tuple(drop),
        test=str(test) if isinstance(test, Path) else test,
        **reading,
    )
    return load_one(request, SourceOptions())
