"""The `kernel` decorator: numba's `njit`, but lazy, quicker to compile, and never stale."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_DEFAULTS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (brainbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _source(module_name: str) -> str:
    return Path(str(sys.modules[module_name].__file__)).read_text(encoding="utf-8")


def _holds_compiled_code(module_name: str) -> bool:
    return module_name in sys.modules and (
        module_name.startswith("brainbench.compiled.")
        or "\nfrom brainbench.compiled" in _source(module_name)
    )


@functools.cache
def _source_digest(module_name: str) -> str:
    """A hash of a module's source, and of the compiled code that it imports.

    From any other module, kernels may take only NamedTuples, whose fields they find by position.
    """
    digest = hashlib.sha256(_source(module_name).encode())
    for parent, names in _IMPORT.findall(_source(module_name)):
        children = re.findall(r"\w+", names)
        for child in children:
            imported = getattr(sys.modules.get(parent), child, None)
            digest.update(" ".join(getattr(imported, "_fields", ())).encode())
        for name in filter(_holds_compiled_code, [parent, *(f"{parent}.{c}" for c in children)]):
            digest.update(_source_digest(name).encode())
    return digest.hexdigest()[:16]


class Kernel:
    """A function that is compiled on its first call. Until then, not even numba is imported.

    Called from Python, it is kept on disk. Called from a kernel, it becomes a part of that one.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        if function.__closure__:
            raise TypeError("a kernel cannot be a closure: its variables would not be in the key.")
        functools.update_wrapper(self, function)
        # numba looks for these two names to honour `inline="always"`.
        self.py_func = function
        self.targetoptions = {**_DEFAULTS, **options}
        self._digest = _source_digest(function.__module__)  # now, before anyone edits the file

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    @functools.cached_property
    def dispatcher(self) -> Any:
        from brainbench.compiled.numba_internals import cached_dispatcher

        return cached_dispatcher(self.py_func, self.targetoptions, self._digest)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from brainbench.compiled.numba_internals import linked_function

        return linked_function(self.py_func, self.targetoptions)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make `function` a `Kernel`. `options` are numba's. Arguments are passed by position."""
    return Kernel(function, options) if function else functools.partial(kernel, **options)


#: For kernels that neither allocate nor return an array. They keep no reference counts, which
#: makes them quicker to compile and to call.
inner = kernel(_nrt=False)
inlined = kernel(_nrt=False, forceinline=True)
