"""YAML 1.2: a file that can say on which line a key stands, and a single value."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel import yaml
from ruamel.yaml.error import MarkedYAMLError

from brainbench.errors import InputError
from brainbench.files import decode

Key = tuple[str | int, ...]  # keys and list positions, from the top
LARGEST_FILE = 2**20  # bytes
MOST_VALUES = 200_000  # aliases can make a small file stand for billions
_PASTED_SPACES = re.compile(r"(^|[:,])[ \xa0]*(-[ \xa0]+)?", re.MULTILINE)
# ruamel.yaml lets Python's own errors through on odd input, such as `!!bool x` or `%YAML 1.3`.
_ERRORS = (yaml.YAMLError, ValueError, LookupError, TypeError, AssertionError, RecursionError)


class _Resolver(yaml.VersionedResolver):
    """`no` is text, `010` ten and `1e-3` a number, whichever version a file declares."""

    processing_version = (1, 2)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """Beyond YAML 1.2, ruamel.yaml would read dates, and `2024_01` as a number."""
        tag = super().resolve(kind, value, implicit)
        is_text = str(tag).endswith((":timestamp", ":value")) or "_" in (value or "")
        return self.DEFAULT_SCALAR_TAG if is_text else tag


def read_value(text: str) -> Any:
    """One value, as it would be read in a config."""
    try:
        return _parse(text)[1]
    except _ERRORS:
        raise InputError("write the value as in a config, such as 3, true or [28, 28].") from None


def _parse(text: str) -> tuple[Any, Any]:
    """The tree of nodes, which know their lines, and the content."""
    reader = yaml.YAML(typ="safe", pure=True)
    reader.Resolver = _Resolver
    reader.composer.warn_double_anchors = False
    root = reader.compose(text)
    _check_nodes(root)
    return root, root and reader.constructor.construct_document(root)


def _check_nodes(root: Any) -> None:
    waiting = [root]
    for _ in range(MOST_VALUES):
        if not waiting:
            return
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            waiting += chain.from_iterable(node.value)
            seen = set()  # beside a merge key, ruamel.yaml would let the last of two win
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
    raise ValueError(f"a config is limited to {MOST_VALUES:,} values.")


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
            self._root, self.content = _parse(text)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = str(error.problem)
            if "'\\t'" in problem:
                problem = "it holds a tab. Indent with spaces"
            elif "'`'" in problem:
                problem = "a value starts with `. Remove a line of ```, or use quotes"
            elif "escape" in str(error):
                problem = "a backslash stands in double quotes. Use single quotes, or /"
            elif "alias" in str(error):
                problem = "a value starts with *. Put it in quotes"
            elif "single document" in str(error):
                problem = "--- starts a second document. Remove it"
            raise InputError(f"{path}, line {line}: not valid YAML: {problem}.") from None
        except _ERRORS as error:
            raise InputError(f"{path}: not valid YAML: {error}") from None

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
