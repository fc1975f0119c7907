"""`--columns`: what the user says about a table that does not explain itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from brainbench.errors import InputError, suggest

Columns: TypeAlias = str | Mapping[str, str | Sequence[str]]

AXES = ("dataset", "model", "repeat", "fold")
ROLES = (*AXES, "metric", "score")
_LISTS = ("skip", "keep")
_KEYS = (*ROLES, "header", *_LISTS)
# A name may hold commas itself, as knn(k=1,p=2) does.
_NEXT_PAIR = re.compile(rf",\s*(?=(?:{'|'.join(_KEYS)})\s*=)")


@dataclass(frozen=True)
class Hints:
    pairs: tuple[tuple[str, str], ...] = ()
    metric_named: bool = True  # else accuracy is a mere default, which the table may contradict
    shared: bool = False  # they are meant for several tables, so each may lack some of the names

    @classmethod
    def parse(cls, columns: Columns | None, *, metric_named: bool, shared: bool) -> "Hints":
        if isinstance(columns, str):
            parts = (part.partition("=") for part in _NEXT_PAIR.split(columns))
            pairs = [(key.strip(), name.strip()) for key, _, name in parts]
        else:
            pairs = [
                (key, str(name))
                for key, names in (columns or {}).items()
                for name in (names if isinstance(names, list | tuple) else [names])
            ]
        keys = [key for key, _ in pairs]
        for key, name in pairs:
            if key not in _KEYS or not name:
                advice = "" if key in _KEYS else f" {suggest(key, _KEYS)}"
                raise InputError(
                    f"--columns: {key!r} is not a pair such as dataset=task_id.{advice}"
                )
            if key not in _LISTS and keys.count(key) > 1:
                raise InputError(f"--columns: {key} is given twice. Give it once.")
            if key == "header" and name not in AXES:
                raise InputError(f"--columns: header={name} is unknown. {suggest(name, AXES)}")
        return cls(tuple(pairs), metric_named, shared)

    def get(self, key: str) -> str | None:
        return dict(self.pairs).get(key)

    def names(self, key: str) -> list[str]:
        return [name for each, name in self.pairs if each == key]

    def plus(self, added: list[tuple[str, str]]) -> "Hints":
        replaced = {key for key, _ in added if key not in _LISTS}
        pairs = [pair for pair in self.pairs if pair[0] not in replaced] + added
        return replace(self, pairs=tuple(dict.fromkeys(pairs)))

    def option(self) -> str:
        """The option as it is typed."""
        text = ",".join(f"{key}={name}" for key, name in self.pairs)
        if re.fullmatch(r"[\w=,.:+/-]+", text):
            return f"--columns {text}"
        return f"--columns '{text}'" if re.search(r'["$`!]', text) else f'--columns "{text}"'
