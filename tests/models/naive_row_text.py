"""A row as Weka writes it, and Java's hash of that text."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "\\'\"%"}
    | {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1e": r"\u001E"}
)
_NEEDS_QUOTES = re.compile(r"""[\\'"%\t\n\r\x1e ,{}]|\A\??\Z""")
_MILLIONTH, _ROUNDING = Decimal("1e-6"), Context(400, ROUND_HALF_UP)


def weka_text(value, labels):
    if math.isnan(value):
        return "?"
    if labels is not None:
        label = labels[int(value)]
        return f"'{label.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(label) else label
    exact = Decimal(repr(value) if abs(value) > 2**33 or abs(value) == 5e-7 else value)
    return f"{_ROUNDING.quantize(exact, _MILLIONTH):f}".rstrip("0").rstrip(".")


def row_hash(dataset, row):
    """Java's hash of the row as Weka writes it, with the class last."""
    values = [*dataset.X[row].tolist(), dataset.y[row] if dataset.y[row] >= 0 else math.nan]
    labels = [each.values for each in (*dataset.attributes, dataset.target)]
    hashed = 0
    for unit in memoryview(",".join(map(weka_text, values, labels)).encode("utf-16"))[2:].cast("H"):
        hashed = (31 * hashed + unit) & 0xFFFFFFFF
    return (hashed ^ 2**31) - 2**31
