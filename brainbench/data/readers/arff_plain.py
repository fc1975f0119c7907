"""The fast way through ARFF rows that are plain CSV. Anything else is left to the careful way."""

import re

import numpy as np

from brainbench.data.readers.arff_columns import Column
from brainbench.data.readers.arff_syntax import ONE_WORD, LineError

_COMMENT_LINE = re.compile(r"^%.*", re.MULTILINE)
_MISSING = ["?", " ?", "<null>", " <null>"]


def plain_rows(text: str, columns: list[Column]) -> np.ndarray | None:
    """The rows, or None unless every field is one valid word."""
    import pyarrow as pa
    from pyarrow import csv

    raw = (_COMMENT_LINE.sub("", text) if "%" in text else text).encode()
    words = pa.dictionary(pa.int32(), pa.string())
    types = {str(at): pa.float64() if each.is_numeric else words for at, each in enumerate(columns)}
    try:
        parsed = csv.read_csv(
            pa.BufferReader(raw),
            csv.ReadOptions(use_threads=False, block_size=len(raw) + 1, column_names=list(types)),
            csv.ParseOptions(quote_char=False),
            csv.ConvertOptions(column_types=types, null_values=_MISSING, check_utf8=False),
            memory_pool=pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    batches = parsed.to_batches()
    if len(batches) != 1:
        return None
    by_column = np.empty((len(columns), parsed.num_rows))
    # Buffers are read directly, since pyarrow's own conversions import pandas.
    for column, array, values in zip(columns, batches[0].columns, by_column, strict=True):
        present, data = array.buffers()[:2]
        if column.is_numeric:
            values[:] = np.frombuffer(data, float, len(values))
            if array.null_count:
                bits = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")
                values[bits[: len(values)] == 0] = np.nan
            if np.count_nonzero(np.isfinite(values)) + array.null_count != len(values):
                return None
        elif (codes := _codes(array.dictionary.to_pylist(), column)) is not None:
            codes.take(np.frombuffer(data, np.int32, len(values)), out=values)
        else:
            return None
    return by_column.T


def _codes(fields: list[str], column: Column) -> np.ndarray | None:
    words = [match[1] for field in fields if (match := ONE_WORD.fullmatch(field))]
    try:
        return column.encode_all(words) if len(words) == len(fields) else None
    except LineError:
        return None
