"""Seeds that Weka makes from Java's hash of one training row, as it writes that row.

Writing a character multiplies a hash by 31 and adds it. Only the low 32 bits count.
"""

import functools
import re
from typing import NamedTuple

import numpy as np

from brainbench.compiled.java_random import new_generator, next_int
from brainbench.compiled.jit import inlined, inner, kernel
from brainbench.data.dataset import Dataset

_COMMA, _MINUS, _POINT, _ZERO, _UNKNOWN = map(ord, ",-.0?")
_MILLION = 1_000_000
_ESCAPES = str.maketrans(
    {each: f"\\{each}" for each in "\\'\"%"}
    | {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1e": r"\u001E"}
)
_NEEDS_QUOTES = re.compile(r"""[\\'"%\t\n\r\x1e ,{}]|\A\??\Z""")


class Spelling(NamedTuple):
    words: np.ndarray  # of each declared value: 31 to the power of its length, and its hash
    starts: np.ndarray  # each attribute's first word, then the class's, then their number


@functools.lru_cache(maxsize=1024)
def _words(values: tuple[str, ...]) -> np.ndarray:
    words = np.empty((len(values), 2), np.int64)
    for index, value in enumerate(values):
        text = f"'{value.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(value) else value
        units = memoryview(text.encode("utf-16"))[2:].cast("H")
        hashed = functools.reduce(lambda hashed, unit: (31 * hashed + unit) % 2**32, units, 0)
        words[index] = pow(31, len(units), 2**32), hashed
    return words


def value_names(dataset: Dataset) -> list[tuple[str, ...]]:
    """They move the seed, and a dataset's digest leaves them out, so a key must hold them."""
    return [each.values or () for each in (*dataset.attributes, dataset.target)]


def spelling_of(dataset: Dataset) -> Spelling:
    words = list(map(_words, value_names(dataset)))
    return Spelling(np.concatenate(words), np.cumsum([0, *map(len, words)]))


@inlined
def _write_digits(hashed: int, number: int, least: int) -> int:
    """With zeros in front, if it takes them to make `least` digits."""
    digits, power = 0, 1
    while number or least > 0:
        digits += (_ZERO + number % 10) * power
        number, least, power = number // 10, least - 1, power * 31
    return hashed * power + digits


@inlined
def _millionths(size: float, whole: float) -> int:
    """The part of `size` beyond `whole`, rounded half up as its exact binary value says."""
    part = size - whole
    if size > 2**33:  # a millionth is less than its precision, and the shortest form is written
        for scale in (1, 10, 100, 1000, 10_000, 100_000):
            if whole + np.rint(part * scale) / scale == size:
                return int(np.rint(part * scale)) * (_MILLION // scale)
    product, high = part * _MILLION, np.float64(np.float32(part))
    error = (high * _MILLION - product) + (part - high) * _MILLION
    excess = product - np.floor(product)
    rounds_up = excess > 0.5 or (excess == 0.5 and (error >= 0 or size == 5e-7))
    return int(product) + bool(rounds_up)


@inlined
def _write_number(hashed: int, value: float) -> int:
    if np.signbit(value):
        hashed = hashed * 31 + _MINUS
    size, n_zeros = abs(value), 0
    if size >= 2**53:  # 15 digits, and then zeros
        n_zeros = int(np.log10(size)) - 14
        size = np.rint(size / 10.0 ** np.float64(n_zeros))
    part = _millionths(size, np.floor(size))
    hashed = _write_digits(hashed, np.int64(size) + part // _MILLION, 1)
    part, n_digits = part % _MILLION, 6
    if not part:
        return _write_digits(hashed, 0, n_zeros)
    while part % 10 == 0:
        part, n_digits = part // 10, n_digits - 1
    return _write_digits(hashed * 31 + _POINT, part, n_digits)


@inner
def hash_row(spelling: Spelling, values: np.ndarray, label: int) -> int:
    (words, starts), hashed = spelling, 0
    for attribute, value in enumerate(values):
        if np.isnan(value):
            hashed = hashed * 31 + _UNKNOWN
        elif starts[attribute] == starts[attribute + 1]:
            hashed = _write_number(hashed, value)
        else:
            word = starts[attribute] + np.int64(value)
            hashed = hashed * words[word, 0] + words[word, 1]
        hashed = hashed * 31 + _COMMA
    word = starts[len(values)] + label
    return int(np.int64(np.int32(hashed * words[word, 0] + words[word, 1])))


def data_generator(dataset: Dataset, rows: np.ndarray, seed: int, spelling: Spelling) -> np.ndarray:
    """`seed` picks one of `rows`, whose hash is then added to it."""
    row = rows[next_int(new_generator(seed), len(rows))]
    return new_generator(hash_row(spelling, dataset.X[row], dataset.y[row]) + seed)


@kernel
def next_word(generator: np.ndarray) -> int:
    """32 bits, signed."""
    next_int(generator, 1)
    return ((generator[0] >> 16) ^ 2**31) - 2**31
