"""Columns that give the class away: finding them, and refusing or marking the dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from brainbench.data.dataset import Dataset
from brainbench.data.leaks.column import FEWEST_ROWS, NEARLY_ALL, Leak
from brainbench.data.leaks.copies import copy_of_target
from brainbench.data.leaks.ids import repeating_id, row_id
from brainbench.data.leaks.screening import suspects
from brainbench.data.readers.table import shown
from brainbench.data.request import DatasetRequest
from brainbench.errors import InputError, suggest

__all__ = ["Leak", "LeakError", "checked", "find_leaks"]

_WAYS_OUT = {
    "drop": "`drop: [COLUMN]` leaves a column out.",
    "group": "`group: COLUMN` keeps the rows of one subject on one side of every fold.",
    "time": "`time: COLUMN` trains on earlier rows and tests on later ones.",
    "keep": "`keep: [COLUMN]` uses a column that is meant as it is, and marks the results.",
}


class LeakError(InputError):
    """Datasets with columns that give the class away."""

    def __init__(self, found: Sequence[tuple[str, Sequence[Leak]]]) -> None:
        self.found = found  # each file, with its leaks
        lines = []
        for source, leaks in found:
            these = "these columns give" if len(leaks) > 1 else "this column gives"
            lines.append(f"{source}: {these} the class away, so the scores would be false.")
            lines += [
                f"  {shown(leak.column)} {leak.evidence}. Use `{'` or `'.join(leak.ways_out)}`."
                for leak in leaks
            ]
        lines.append("In the dataset's entry of the config:")
        lines += [f"  {advice}" for advice in _WAYS_OUT.values()]
        lines.append("`leaks: keep` in the config, or --leaks keep, takes every file as Weka does.")
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type["LeakError"], tuple[object]]:
        return LeakError, (self.found,)


def checked(dataset: Dataset, request: DatasetRequest, *, keep_all: bool) -> Dataset:
    """The dataset without its free text, and with the leaks that stay marked. Others refuse it."""
    names = [attribute.name for attribute in dataset.attributes]
    if unknown := [name for name in request.keep if name not in names]:
        raise InputError(
            f"{dataset.source}: `keep` names {unknown[0]!r}, which is no attribute. "
            f"{suggest(unknown[0], names)}"
        )
    leaks = find_leaks(dataset)
    if not keep_all:
        if refused := [leak for leak in leaks if leak.column not in request.keep]:
            raise LeakError([(dataset.source, refused)])
        wanted = () if request.nominal == "all" else request.nominal
        dataset = _without_free_text(dataset, {*request.keep, *wanted})
    notes = [
        f"{shown(leak.column)} is kept, though it gives the class away: it {leak.evidence}."
        for leak in leaks
    ]
    kept = tuple(leak.column for leak in leaks)
    return replace(dataset, kept=kept, notes=(*dataset.notes, *notes))


def find_leaks(dataset: Dataset) -> list[Leak]:
    found = []
    for column in suspects(dataset):
        if leak := row_id(column) or repeating_id(column) or copy_of_target(column):
            found.append(leak)
    return found


def _without_free_text(dataset: Dataset, wanted: Collection[str]) -> Dataset:
    texts = []
    for at in np.flatnonzero(dataset.levels >= NEARLY_ALL * FEWEST_ROWS):
        codes, name = dataset.X[: dataset.test_start, at], dataset.attributes[at].name
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
        distinct = np.count_nonzero(counts) >= NEARLY_ALL * max(FEWEST_ROWS, counts.sum())
        if distinct and name not in wanted:
            texts.append(name)
    if len(texts) == len(dataset.attributes):
        raise InputError(
            f"{dataset.source}: there is nothing to learn from but free text or names, such as "
            f"{shown(texts[0])}. Turn the text into attributes first, or list it under `keep`."
        )
    notes = [
        f"{shown(name)} is left out: nearly every row has its own text. List it under `keep` to "
        "use it."
        for name in texts
    ]
    return replace(dataset.without(texts), notes=(*dataset.notes, *notes))
