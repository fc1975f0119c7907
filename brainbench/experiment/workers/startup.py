"""The first thing that a worker process does, before any slow import."""

import ctypes
import faulthandler
import gc
import math
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from joblib.externals.loky import process_executor

_PR_SET_PDEATHSIG = 1
_WORKER = "brainbench.experiment.workers.worker"


def start(parent: int, output: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if sys.platform == "linux":  # this works even on compiled code that never yields
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_without, args=(parent,), daemon=True).start()
    # loky takes growth by 300 MB for a leak, and replaces the process with the dataset it holds.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf

    # Whatever a model prints, from Python or from C, goes where the parent can read it.
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    with suppress(OSError):
        Path(output).unlink()
    faulthandler.enable()
    gc.disable()  # what imports make will never be garbage
    import_module(_WORKER)
    gc.freeze()
    gc.enable()


def call(function: str, *args: Any) -> Any:
    """By name, so that the parent need not import what a worker does."""
    return getattr(sys.modules[_WORKER], function)(*args)


def _exit_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
