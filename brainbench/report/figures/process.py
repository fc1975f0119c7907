"""Where the figures are drawn: here, or in a second process while this one writes the tables."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

import cloudpickle

from brainbench.report.figures import Picture

if TYPE_CHECKING:
    from brainbench.report.comparison import Comparison

#: Starts on a comparison's figures, and returns the function that waits for them.
Draw = Callable[["Comparison"], Callable[[], list[Picture]]]

# Not multiprocessing, which would run a user's script again. Ctrl-C is the parent's to handle.
_SERVER = f"""
import gc, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.disable()
sys.path[:] = sys.argv[1:]
from {__name__} import serve
serve()
"""


def draw_here(comparison: "Comparison") -> Callable[[], list[Picture]]:
    from brainbench.report.figures.drawing import draw_figures

    return lambda: draw_figures(comparison)


@contextmanager
def drawing_process() -> Iterator[Draw]:
    """Enter this before the slow imports, so that both processes do theirs at the same time."""
    command = [sys.executable, "-P", "-c", _SERVER, *sys.path]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # idle threads spin at start-up
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
    requests, replies = process.stdin, process.stdout
    assert requests and replies

    def wait() -> list[Picture]:
        try:
            return pickle.load(replies)
        except (EOFError, pickle.UnpicklingError):
            raise RuntimeError(f"drawing the figures ended with status {process.wait()}") from None

    def start(comparison: "Comparison") -> Callable[[], list[Picture]]:
        with suppress(OSError):  # the process has ended, which `wait` reports
            cloudpickle.dump(comparison, requests)  # a metric's function may be a lambda
            requests.flush()
        return wait

    try:
        yield start
    finally:
        with suppress(OSError), process:  # which closes the pipes, with whatever is left in them
            process.kill()


def serve() -> None:
    """Answer each comparison with its pictures, until the parent is gone."""
    from brainbench.report.figures.drawing import draw_figures

    for kind in ("agg", "svg", "pdf"):  # now, while the parent is still busy
        import_module(f"matplotlib.backends.backend_{kind}")
    gc.freeze()
    replies, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print must not spoil a reply
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            pickle.dump(draw_figures(pickle.load(sys.stdin.buffer)), replies)
            replies.flush()
            gc.collect()
