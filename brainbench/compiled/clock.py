"""CPU time from inside a kernel, so that a batch of folds can time each one."""

import sys
from typing import Any

from brainbench.compiled.jit import kernel

_WINDOWS = sys.platform == "win32"
_TICKS_PER_SECOND = 1e3 if _WINDOWS else 1e6


class _Clock:
    """The C library's `clock`, declared without importing numba before it is needed."""

    @property
    def _numba_type_(self) -> Any:
        from numba import types

        return types.ExternalFunction("clock", (types.int32 if _WINDOWS else types.int64)())


_clock: Any = _Clock()


@kernel
def cpu_seconds() -> float:
    """The process's CPU time, to the microsecond. It costs a system call."""
    return _clock() / _TICKS_PER_SECOND
