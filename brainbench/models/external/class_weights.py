"""`class_weight` keyed by a class's name or by its number, at any depth of an estimator."""

from collections.abc import Callable, Sequence
from typing import Any

from brainbench.errors import InputError, suggest

Weights = dict[Any, Any]


def changed_weights(params: Any, change: Callable[[Weights], Weights], name: str = "") -> Any:
    """`params` with `change` made to each mapping of class weights, in search grids too."""
    if isinstance(params, dict):
        if name.rpartition("__")[2] in ("class_weight", "class_weights"):
            return change(params)
        new = {key: changed_weights(each, change, str(key)) for key, each in params.items()}
        return params if all(new[key] is params[key] for key in params) else new
    if type(params) in (list, tuple):
        parts = [changed_weights(each, change, name) for each in params]
        return params if all(a is b for a, b in zip(parts, params, strict=True)) else parts
    return params


def by_name(weights: Weights, names: Sequence[str]) -> dict[str, Any]:
    """`names` are the classes in the order of their numbers."""
    named = {str(key): weight for key, weight in weights.items()}
    numbered = None
    if all(not isinstance(key, str) and key in range(len(names)) for key in weights):
        numbered = {names[int(key)]: weight for key, weight in weights.items()}
    if not named.keys() <= set(names):
        if numbered is None:
            stranger = min(named.keys() - set(names))
            raise InputError(f"class_weight: no class is {stranger!r}. {suggest(stranger, names)}")
        return numbered
    if numbered not in (None, named):
        raise InputError(
            f"class_weight {weights} could be keyed by the classes' names ({', '.join(names)}) or "
            "by their numbers from 0. Write the names, in quotes."
        )
    return named
