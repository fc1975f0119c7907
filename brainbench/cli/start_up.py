"""A short command's time goes on imports and on leaving. This spares what it can of both."""

import atexit
import gc
import os
import sys


def tune_process() -> bool:
    """Call it before any slow import.

    False, with nothing changed, inside a notebook or another program.
    """
    if "numpy" in sys.modules:
        return False
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin at start-up
    gc.set_threshold(200_000)  # what imports make is hardly ever garbage
    atexit.register(gc.freeze)  # or the interpreter would still collect as it leaves
    return True
