"""The `kernel` decorator: numba's `njit`, with a cache that cannot go stale."""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from brainbench.files import cache_folder

_IMPORT = re.compile(r"^from (brainbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_with_kernels: set[str] = set()  # modules, which are imported before those that call them


@functools.cache
def _source_digest(module_name: str) -> str:
    """A hash of a module's source, and of the kernel modules that it imports.

    numba notices edits to a function's own file only, so a cached caller would go on running
    the old code of a function in another file. From any other module, kernels may take only
    NamedTuples, whose fields they find by position.
    """
    source = Path(str(sys.modules[module_name].__file__)).read_text(encoding="utf-8")
    digest = hashlib.sha256(source.encode())
    for parent, names in _IMPORT.findall(source):
        children = re.findall(r"\w+", names)
        for child in children:
            imported = getattr(sys.modules.get(parent), child, None)
            digest.update(" ".join(getattr(imported, "_fields", ())).encode())
        for name in [parent, *(f"{parent}.{child}" for child in children)]:
            if name in _with_kernels or (
                name.startswith("brainbench.compiled.") and name in sys.modules
            ):
                digest.update(_source_digest(name).encode())
    return digest.hexdigest()[:16]


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile `function` on its first call and keep the result on disk.

    `options` are numba's.
    """
    if function is None:
        return functools.partial(kernel, **options)
    _with_kernels.add(function.__module__)
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(root / _source_digest(function.__module__))
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder that it may write to
        return numba.njit(**options)(function)
    finally:
        numba.config.CACHE_DIR = usual_folder


#: For kernels that only other kernels call, which makes them quicker to compile and to call.
#: They keep no reference counts, so they must neither allocate nor return an array.
inner = kernel(_nrt=False, no_cpython_wrapper=True)
inlined = kernel(_nrt=False, no_cpython_wrapper=True, forceinline=True)
