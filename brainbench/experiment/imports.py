"""Start-up is most of a small study's time, and imports are most of start-up."""

import gc
from importlib import import_module


def import_quickly(name: str) -> None:
    """Import a module, sparing the collector its passes over objects that will never be garbage."""
    gc.disable()
    try:
        import_module(name)
    finally:
        gc.freeze()
        gc.enable()
