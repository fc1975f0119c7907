"""A hash of an estimator as it was built, with all that it holds, however that got there."""

import copyreg
import hashlib
import types
import uuid
from collections.abc import Iterator
from typing import Any

_NAMED = (type, types.BuiltinFunctionType, types.ModuleType)


def fingerprint(estimator: Any) -> str:
    """Where a part cannot be looked into, the hash is new each time, so nothing is reused."""
    try:
        return _digest(estimator, {})
    except Exception:
        return uuid.uuid4().hex


def _digest(value: Any, seen: dict[int, tuple[Any, str]]) -> str:
    """By value: unlike a pickle, it is the same whether or not equal parts are one object."""
    if value is None or type(value) in (bool, int, float, complex, str):
        return repr(value)
    if id(value) not in seen:
        seen[id(value)] = value, "cycle"  # holding the value keeps its id from being reused
        content = value if type(value) is bytes else ascii(list(_parts(value, seen))).encode()
        seen[id(value)] = value, hashlib.sha256(content).hexdigest()
    return seen[id(value)][1]


def _parts(value: Any, seen: dict[int, tuple[Any, str]]) -> Iterator[str]:
    parts: Any
    if type(value) in (list, tuple):
        parts = value
    elif type(value) is dict:
        parts = value.items()
    elif type(value) in (set, frozenset):
        parts = sorted(_digest(each, seen) for each in value)
    elif isinstance(value, _NAMED):  # its code counts in the version
        parts = getattr(value, "__module__", ""), getattr(value, "__qualname__", value.__name__)
    elif isinstance(value, types.FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        place = value.__module__, value.__qualname__, value.__code__.co_firstlineno
        parts = place, held, value.__defaults__, value.__kwdefaults__
    else:
        reduce = copyreg.dispatch_table.get(type(value))
        state = reduce(value) if reduce else value.__reduce_ex__(4)
        parts = [list(each) if isinstance(each, Iterator) else each for each in state]
    return (_digest(each, seen) for each in parts)
