"""How kernels are compiled and kept. No other module reaches into numba's compiler or cache."""

import gc
import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import caching, codegen, compiler, imputils, serialize
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin

from brainbench.files import cache_folder


def _checksum(content: bytes) -> bytes:
    """It ends each file, since damaged machine code may load, and then crash or miscalculate."""
    return zlib.crc32(content).to_bytes(4)


class _Cache(caching.NullCache):
    """A file for each signature, named by all that went into its code.

    numba's own cache overlooks edits to other files and NUMBA_BOUNDSCHECK. Before its first load
    it also sets up the whole compiler and imports scipy.linalg, which outlasts a small study.
    """

    def __init__(self, function: Callable[..., Any], digest: str) -> None:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
        self._folder, self._name = root / digest, function.__qualname__
        self._place = function.__module__, function.__code__.co_firstlineno

    def _path(self, signature: Any, context: Any) -> Path:
        tools = sys.version, numba.__version__, context.codegen().magic_tuple()
        settings = numba.config.BOUNDSCHECK, numba.config.OPT
        key = hashlib.sha256(repr((self._place, signature, tools, settings)).encode())
        return self._folder / f"{self._name}-{key.hexdigest()[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved = self._path(signature, context).read_bytes()
        except OSError:
            return None
        if saved[-4:] != _checksum(saved[:-4]):
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(saved[:-4]))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._name} reads a large global array. Pass it as an argument.")
        path = self._path(signature, compiled.target_context)
        draft = path.with_name(f".{path.name}-{os.urandom(4).hex()}")  # workers may race here
        content = serialize.dumps(compiled._reduce())
        with suppress(OSError):  # with no folder to write to, each process compiles for itself
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content + _checksum(content))
            draft.replace(path)


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """A seventh of the time to compile would go into scanning the compiler's live objects."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def cached_dispatcher(function: Callable[..., Any], options: dict[str, Any], digest: str) -> Any:
    """`function` for Python to call."""
    dispatcher = numba.jit(**options)(function)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _Cache(function, digest)
        dispatcher.compile = _collecting_no_garbage()(dispatcher.compile)
    return dispatcher


class _Unfinished(codegen.JITCodeLibrary):
    """LLVM IR that is optimised and becomes machine code only within the kernel that Python calls.

    numba would do both for each function, then again in its caller, and in the caller's caller.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def linked_function(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The numba type of `function` for kernels to call."""
    own = {"fastmath": False, "forceinline": False, "no_cpython_wrapper": True, **options}
    known: dict[Any, Any] = {}

    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags = cpu_target.options.parse_as_flags(compiler.Flags(), own)
        flags.no_compile = True
        key = arguments, flags.nrt  # unless told, it counts references if its caller does
        if key not in known:
            contexts = cpu_target.typing_context, cpu_target.target_context
            library = _Unfinished(contexts[1].codegen(), function.__qualname__)
            known[key] = compiler.compile_extra(
                *contexts, function, arguments, None, flags, {}, library
            )
        return known[key]

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            return None if keywords else compiled(tuple(map(types.unliteral, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        returned = context.call_internal(builder, callee.fndesc, signature, values)
        counted = callee.target_context.enable_nrt
        hand_over = imputils.impl_ret_new_ref if counted else imputils.impl_ret_borrowed
        return hand_over(context, builder, signature.return_type, returned)

    return types.Function(Template)
