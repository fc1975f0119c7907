"""Models that misbehave on request. Tests load this file as a user's own."""

import ctypes
import os
import signal
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

_KEPT = {}


class Faulty(ClassifierMixin, BaseEstimator):
    def __init__(self, fault="none", seconds=0.0, only_if=None):
        self.fault = fault
        self.seconds = seconds
        self.only_if = only_if  # a file; the fault happens while it exists

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.fault_ = self.fault if self.only_if is None or Path(self.only_if).exists() else "none"
        time.sleep(self.seconds)
        match self.fault_:
            case "raise":
                raise RuntimeError("deliberate [bold]fault")
            case "hang":
                if self.only_if:
                    Path(self.only_if).write_text(str(os.getpid()))
                ctypes.PyDLL(None).sleep(600)  # compiled code that holds the GIL
            case "exit":
                os._exit(7)
            case "sys.exit":
                raise SystemExit(0)
            case "killed":
                os.kill(os.getpid(), signal.SIGKILL)  # as the kernel does when memory runs out
            case "segfault":
                ctypes.string_at(0)
            case "print":
                print("chatter from Python")
                os.write(1, b"chatter from C\n")
            case "scribble":
                X[:] = 0
            case "grow":
                _KEPT.setdefault("block", b"x" * 350_000_000)
        return self

    def predict_proba(self, X):
        # The global generator, so that results are equal only if the runner seeds it.
        shares = np.random.dirichlet(np.ones(len(self.classes_)), len(X))
        match self.fault_:
            case "nan":
                shares[-1, 0] = np.nan
            case "shape":
                shares = shares[:1]
            case "scores":
                shares *= 3
        return shares

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
