"""The standard normal distribution function, in arithmetic that vectorises.

The C library's `erfc` takes one number a call, and was most of naive Bayes's time.
"""

import math
from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic
from numpy.polynomial import chebyshev
from scipy.special import erfcx

from brainbench.compiled.jit import kernel

_PIVOT = 3.75
_FARTHEST = 20.0  # erfc(20) is 5e-176, far below anything that naive Bayes can tell from 0
_SQUARINGS = 10


def _scaled_erfc(mapped: Any) -> Any:
    """(1 + 2x)·exp(x²)·erfc(x), nearly flat when x from 0 to infinity is mapped to [-1, 1]."""
    distance = _PIVOT * (1 + mapped) / (1 - mapped)
    return (1 + 2 * distance) * erfcx(distance)


_ERFC_TERMS = tuple(chebyshev.cheb2poly(chebyshev.chebinterpolate(_scaled_erfc, 21))[::-1].tolist())
_EXPM1_TERMS = tuple(1 / math.factorial(power) for power in range(13, 0, -1))


@intrinsic
def _polynomial(_: Any, terms: Any, point: Any) -> Any:
    """Horner's rule, written out: a loop here would keep the caller's from being vectorised."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total, *others = cgutils.unpack_tuple(builder, args[0])
        for term in others:
            product = builder.fmul(total, args[1], flags=["contract"])
            total = builder.fadd(product, term, flags=["contract"])
        return total

    return point(terms, point), generate


@kernel(forceinline=True, fastmath={"contract"})
def normal_cdf(score: float) -> float:
    """Good to 13 digits, also in the lower tail. It rounds to 1 where Weka's does."""
    distance = abs(score) * math.sqrt(0.5)
    distance = distance if distance < _FARTHEST else _FARTHEST
    # exp(x²) - 1 of a small fraction of x², then doubled up: no table, and no bits lost to the 1.
    fraction = distance * distance / (1 << _SQUARINGS)
    growth = fraction * _polynomial(_EXPM1_TERMS, fraction)
    for _ in range(_SQUARINGS):
        growth *= growth + 2
    scaled = _polynomial(_ERFC_TERMS, (distance - _PIVOT) / (distance + _PIVOT))
    tail = scaled / ((2 + 4 * distance) * (growth + 1))
    return 1 - tail if score > 0 else tail
