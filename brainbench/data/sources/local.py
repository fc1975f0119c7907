"""Finding users' files: by path, folder or glob, and by name in `--data-dir`."""

import glob
import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from brainbench.data.readers import dataset_name, is_data_file
from brainbench.errors import InputError, suggest


def locate(path: str, base: Path) -> Path:
    if "\0" in path:  # from "data\01.csv" in a config
        raise InputError(f"{path}: no path holds this character. Use / in place of a backslash.")
    place = base / os.path.expanduser(path)  # noqa: PTH111 (Path's raises on "~$book.xlsx")
    # "configs/../datasets" reads better collapsed, but a link can make that another place.
    tidy = Path(os.path.normpath(place))
    return tidy if os.path.realpath(tidy) == os.path.realpath(place) else place


def existing_file(path: str, base: Path) -> Path:
    place = locate(path, base)
    if place.is_dir():
        raise InputError(f"{place}: this is a folder. Name a file in it.")
    if not place.exists():
        nearby = _data_files(place.parent) if place.parent.is_dir() else []
        advice = suggest(place.name, (each.name for each in nearby)) if nearby else ""
        raise InputError(
            f"{place}: there is no such file or folder. "
            f"{advice or 'A relative path in a config starts from the folder of the config.'}"
        )
    return place


def matching_files(path: str, base: Path) -> list[Path]:
    """The file, the folder's data files or the glob's data files, in order of name."""
    place = locate(path, base)
    if place.is_dir():
        if files := _data_files(place):
            return files
        raise InputError(f"{place}: this folder has no data files, such as .arff or .csv.")
    if place.exists() or not glob.has_magic(path):
        return [existing_file(path, base)]
    pattern = os.path.expanduser(path)  # noqa: PTH111
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207 (it may be absolute)
    matches = [file for name in sorted(found) if (file := locate(name, base)).is_file()]
    # `data/*` should pass over a README, yet `*.dat` means what it says.
    if files := [file for file in matches if is_data_file(file)] or matches:
        return files
    raise InputError(f"{place}: no file matches this pattern. Check the folder and the suffix.")


class DataDir:
    """The folder of local copies, if one was given."""

    def __init__(self, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder. Check --data-dir.")
        self.folder = folder

    def find(self, name: str) -> Path | None:
        files = self._files.get(name, [])
        if len(files) > 1:
            raise InputError(
                f"{self.folder}: both {files[0].name} and {files[1].name} could be {name!r}. "
                "Keep one of them there."
            )
        return files[0] if files else None

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in _data_files(self.folder) if self.folder else []:
            files[dataset_name(file)].append(file)
        return files


def _data_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file() and is_data_file(file))
