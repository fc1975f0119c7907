"""Loading one dataset from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from brainbench.data.dataset import Dataset
from brainbench.data.request import DatasetRequest, RowRange, SourceOptions
from brainbench.data.sources import load_one
from brainbench.errors import InputError


def load_dataset(
    path: str | Path,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    positive: str | None = None,
    leaks: Literal["refuse", "keep"] = "refuse",
    name: str | None = None,
    test: str | Path | RowRange | None = None,
    **reading: Any,
) -> Dataset:
    """Load a file, `openml:ID` or `uci263:NAME`.

    The arguments are the keys of a config's `datasets` entry, and the config's `leaks`. `reading`
    takes `member`, `sheet`, `encoding`, `separator`, `decimal`, `header` and `nominal`.
    """
    if leaks not in ("refuse", "keep"):
        raise InputError(f"`leaks` is {leaks!r}. Choose from: refuse, keep.")
    request = DatasetRequest(
        os.fspath(path),
        name=name,
        target=target,
        drop=(drop,) if isinstance(drop, str) else tuple(drop),
        keep=(keep,) if isinstance(keep, str) else tuple(keep),
        group=group,
        time=time,
        positive=None if positive is None else str(positive),
        test=str(test) if isinstance(test, Path) else test,
        **reading,
    )
    return load_one(request, SourceOptions(leaks=leaks))
