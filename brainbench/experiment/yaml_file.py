"""A YAML file that can say on which line a key stands."""

import re
from pathlib import Path
from typing import Any

import yaml

from brainbench.errors import InputError
from brainbench.files import decode

Key = tuple[str | int, ...]  # keys and list positions, from the top
LARGEST_FILE = 2**20  # bytes
MOST_VALUES = 200_000  # aliases can make a small file stand for billions
_PASTED_SPACES = re.compile(r"(^|[:,])[ \xa0]*(-[ \xa0]+)?", re.MULTILINE)


class _Loader(yaml.SafeLoader):
    """Scalars as in YAML 1.2: `no` and `2024-01-01` are text, `010` ten, `1e-3` a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:  # PyYAML would let the last one win
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?\d+",
    "float": r"[-+]?(\.\d+|\d+\.?\d*)([eE][-+]?\d+)?|[-+]?\.inf",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: a config is limited to 1 MB. Is this a data file?")
        try:
            text = decode(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"{path}: this cannot be read ({error.strerror}).") from None
        # Text pasted from a web page has no-break spaces, which YAML takes for letters.
        text = _PASTED_SPACES.sub(lambda found: found[0].replace("\xa0", " "), text)
        try:
            loader = _Loader(text)
            self._root = loader.get_single_node()
            self._check_size()
            self.content = self._root and loader.construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = str(error.problem)
            if "'\\t'" in problem:
                problem = "it holds a tab. Indent with spaces"
            elif "escape" in str(error):
                problem = "a backslash stands in double quotes. Use single quotes, or /"
            elif "alias" in str(error):
                problem = "a value starts with *. Put it in quotes"
            elif "single document" in str(error):
                problem = "--- starts a second document. Remove it"
            raise InputError(f"{path}, line {line}: not valid YAML: {problem}.") from None
        except (yaml.YAMLError, ValueError, KeyError, RecursionError) as error:
            raise InputError(f"{path}: not valid YAML: {error}") from None

    def _check_size(self) -> None:
        waiting: list[Any] = [self._root]
        for _ in range(MOST_VALUES):
            if not waiting:
                return
            node = waiting.pop()
            if isinstance(node, tuple):
                waiting += node
            elif isinstance(node, yaml.CollectionNode):
                waiting += node.value
        raise InputError(f"{self.path}: a config is limited to {MOST_VALUES:,} values.")

    def place(self, key: Key) -> str:
        """The file, and the line of `key` or of the nearest thing around it."""
        node, mark = self._root, None
        for part in key:
            if isinstance(node, yaml.MappingNode):
                for name, value in node.value:
                    if name.value == part:
                        node, mark = value, name.start_mark
            elif isinstance(node, yaml.SequenceNode) and part in range(len(node.value)):
                node = node.value[int(part)]
                mark = node.start_mark
        return f"{self.path}, line {mark.line + 1}" if mark else str(self.path)
