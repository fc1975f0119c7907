"""The 263 datasets of Tian et al. 2022: where each is downloaded from, and how it is prepared."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from brainbench.data.sources import network
from brainbench.data.sources.cache import Download
from brainbench.files import cache_folder

NAME = "uci263"


class Shape(NamedTuple):
    rows: int
    columns: int  # the class is one of them
    classes: int

    def __str__(self) -> str:
        return f"{self.rows:,} rows, {self.columns:,} columns and {self.classes} classes"


@dataclass(frozen=True)
class Recipe:
    """How a download becomes the paper's dataset. A column is a name or a position."""

    shape: Shape  # of the result
    target: str | int | None = None
    letters: int | None = None  # a column that becomes one attribute a character
    sample: int | None = None  # the number of rows to keep
    majority: int | None = None  # rows of the largest class, where the target is OpenML's default
    reading: dict[str, Any] = field(default_factory=dict)  # fields of ReadOptions


@dataclass(frozen=True)
class OpenMLCopy:
    id: int
    recipe: Recipe


@dataclass(frozen=True)
class PinnedCopy:
    url: str
    sha256: str | None
    recipe: Recipe

    def download(self, name: str) -> Download:
        key = self.sha256 or name
        mirror = network.address_from("BRAINBENCH_PINNED_MIRROR")
        return Download(
            f"{mirror}/{key}" if mirror else self.url,
            cache_folder() / "pinned" / f"{key}{Path(self.url).suffix}",
            self.sha256 and f"sha256:{self.sha256}",
        )


@dataclass(frozen=True)
class Entry:
    name: str
    openml: OpenMLCopy | None = None
    pinned: PinnedCopy | None = None
    same_as: str | None = None
    family: str | None = None  # shared by related but distinct datasets
    note: str | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        repeats = self.same_as and f"It has the data and task of {self.same_as}, wholly or in part."
        return tuple(note for note in (self.note, repeats) if note)


@functools.cache
def entries() -> dict[str, Entry]:
    """Every entry by its name, in the paper's order."""
    records = json.loads(Path(__file__).with_name(f"{NAME}.json").read_bytes())
    return {record["name"]: parse_entry(record) for record in records}


def parse_entry(record: dict[str, Any]) -> Entry:
    openml, file = record.get("openml"), record.get("file")
    return Entry(
        name=record["name"],
        openml=openml and OpenMLCopy(openml.pop("id"), _recipe(**openml)),
        pinned=file and PinnedCopy(file.pop("url"), file.pop("sha256"), _recipe(**file)),
        same_as=record.get("same_as"),
        family=record.get("family"),
        note=record.get("note"),
    )


def _recipe(rows: int, attributes: int, classes: int, **steps: Any) -> Recipe:
    ours = {
        key: steps.pop(key) for key in ("target", "letters", "sample", "majority") if key in steps
    }
    return Recipe(Shape(rows, attributes, classes), **ours, reading=steps)
