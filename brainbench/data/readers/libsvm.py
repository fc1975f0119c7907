"""Reading LIBSVM's format, `CLASS INDEX:VALUE ...`, with scikit-learn's reader."""

import bisect
import io
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file

from brainbench.data.dataset import Attribute
from brainbench.data.readers.container import Content
from brainbench.data.readers.table import (
    ReadOptions,
    Table,
    as_categories,
    positions,
    refuse_too_many,
    shown,
)
from brainbench.errors import InputError


def read(content: Content, options: ReadOptions) -> Table:
    where, raw = content.where, "".join(content.pieces(options.encoding)).encode()
    if (parsed := _parsed(raw)) is None:
        raise _first_fault(raw.split(b"\n"), where)
    features, classes = parsed
    refuse_too_many(len(classes), features.shape[1], where)
    first = 0 if np.any(features.indices == 0) else 1  # most files count from 1
    values = np.column_stack([features[:, first:].toarray(), classes])
    names = (*(f"feature{index}" for index in range(first, features.shape[1])), "class")
    attributes = list(map(Attribute, names))
    for at in positions(options.nominal, names, where, "nominal"):
        attributes[at], values[:, at] = as_categories(names[at], values[:, at])
    table = Table(tuple(attributes), values, file_columns=names, sparse=True)
    return table.without(positions(options.drop, names, where, "drop"))


def _parsed(raw: bytes) -> tuple[Any, np.ndarray] | None:
    try:
        # Left to guess the first index, the reader might number a test file's columns otherwise.
        features, classes = load_svmlight_file(io.BytesIO(raw), zero_based=True)
    except (ValueError, OverflowError):
        return None
    return None if np.isinf(features.data).any() or np.isinf(classes).any() else (features, classes)


def _first_fault(lines: list[bytes], where: str) -> InputError:
    """The reader's own errors name no line."""
    at = bisect.bisect(
        range(len(lines)), False, key=lambda last: not _parsed(b"\n".join(lines[: last + 1]))
    )
    return InputError(
        f"{where}, line {at + 1}: {shown(lines[at].decode())} is no row of LIBSVM's format. Write "
        "one number for the class, then INDEX:VALUE pairs with rising indices and finite values. "
        "If the file is a plain table, set `separator`."
    )
