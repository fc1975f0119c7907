"""The standard normal distribution function, in arithmetic that vectorises.

The C library's `erfc` takes one number a call, and was most of naive Bayes's time.
"""

import math
from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic

from brainbench.compiled.jit import kernel

_PIVOT = 3.75
_FARTHEST = 20.0  # erfc(20) is 5e-176, far below anything that naive Bayes can tell from 0
_SQUARINGS = 10
#: (1 + 2x)·exp(x²)·erfc(x) is nearly flat in (x - pivot) / (x + pivot). This polynomial, highest
#: power first, meets it at 22 Chebyshev points.
_ERFC_TERMS = (
    -2.262161367318847e-09, 1.638810234990987e-08, 2.037731147455897e-08,
    -2.0870489110662167e-07, -5.436182122635231e-08, 1.684565425173125e-06,
    -9.748911741718813e-07, -1.1386844975773286e-05, 2.2384226047672033e-05,
    5.16172646856913e-05, -0.0002901537352434671, 0.0002937251012517869,
    0.0017556256716748805, -0.009746582129658713, 0.02836227746327696,
    -0.058693398251581735, 0.09230432115496756, -0.10880393016448642,
    0.08227673849042774, 0.003585415486052096, -0.14024059858555055,
    1.2375126308378253,
)  # fmt: skip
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
