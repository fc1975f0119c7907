"""Which columns of a table name the datasets, models, repeats, folds and metrics."""

import re
from collections.abc import Iterable

import pandas as pd

from brainbench.errors import InputError, suggest
from brainbench.metrics import Metric
from brainbench.tables import vocabulary
from brainbench.tables.hints import ROLES, Hints
from brainbench.tables.results import CELL, PLACE
from brainbench.tables.score_text import read_scores
from brainbench.tables.sheet import Sheet
from brainbench.tables.vocabulary import SPELLINGS, Suspicion, word

#: A way in which a table may be meant, and the pairs of `--columns` that say so.
Way = tuple[str, list[tuple[str, str]]]


class Doubt(InputError):
    """A refusal, with the ways in which the table may be meant. They are yet to be tried."""

    ways: tuple[Way, ...] = ()


class Roles:
    """A sheet's columns by what they stand for, as the user says or else as their headings do."""

    def __init__(self, sheet: Sheet, metric: Metric, hints: Hints) -> None:
        self.metric, self.hints = metric, hints
        self.sheet = sheet = _without_skipped(sheet, hints)
        self.scores = list(map(read_scores, sheet.columns))
        self.columns: dict[str, int] = {}
        self.kept = set(hints.names("keep"))  # names that are beyond doubt
        self.from_file: list[str] = []  # the dataset or model, if the file's name stands for it
        self.passed_over: list[str] = []  # the names of rows and columns that hold no results
        for role in ROLES:
            if name := hints.get(role):
                self._give(role, name)
        self.given = set(self.columns)
        # A corner such as "Model \ Dataset" names the rows first.
        words = [word(re.split(r"[\\/]", title)[0]) for title in sheet.header]
        for role, known in SPELLINGS.items():
            fitting = [at for at in self.free if words[at] in known and not self.has_fractions(at)]
            if fitting and role not in self.columns and role != hints.get("header"):
                self.columns[role] = min(fitting, key=lambda at: known.index(words[at]))
        self.texts = [at for at in self.free if self.scores[at].is_text]
        for at in filter(self._lists_metrics, self.texts):
            self.columns.setdefault("metric", at)
        self._know_mlr3(words)

    @property
    def free(self) -> list[int]:
        return [at for at in range(len(self.scores)) if at not in self.columns.values()]

    @property
    def free_texts(self) -> list[int]:
        return [at for at in self.free if at in self.texts]

    def has_fractions(self, at: int) -> bool:
        return self.scores[at].has_fractions

    def name(self, at: int) -> str:
        """What `--columns` calls a column."""
        title = self.sheet.header[at]
        return title if title and self.sheet.header.count(title) == 1 else str(at + 1)

    def suspicions(self, labels: Iterable[str], axis: str) -> dict[str, Suspicion]:
        found = vocabulary.suspicions(dict.fromkeys(labels), axis, self.metric)
        kept = found if axis in self.from_file else self.kept.intersection(found)
        return found | dict.fromkeys(kept, Suspicion.NONE)

    def below(self, limit: Suspicion, labels: Iterable[str], axis: str) -> list[str]:
        return [label for label, found in self.suspicions(labels, axis).items() if found < limit]

    def doubt(self, problem: str, *ways: Way, row: int | None = None) -> Doubt:
        doubt = Doubt(str(self.sheet.error(row, problem)))
        doubt.ways = ways
        return doubt

    def long_reading(self) -> list[Way]:
        """The way to read the sheet with one row for each result, if its values show one."""
        frame = pd.DataFrame(dict(enumerate(self.sheet.columns)))
        found = {x: at for x, at in self.columns.items() if x == "metric" or at not in self.texts}
        texts = [at for at in self.texts if at not in found.values() and frame[at].nunique() > 1]
        lacking = [role for role in CELL if role not in found]
        texts = sorted(texts, key=lambda at: -frame[at].nunique())[: len(lacking)]
        texts.sort(key=lambda at: vocabulary.likeness_to_models(frame[at].unique()))
        found |= dict(zip(lacking, texts, strict=False))

        def copies(*added: int) -> int:
            keys = [at for role, at in found.items() if role != "score"] + list(added)
            return int(frame.duplicated(keys).sum()) if keys else len(frame) - 1

        numbers = [at for at in self.free if at not in self.texts]
        for at in numbers:
            place = next((role for role in PLACE if role not in found), None)
            is_counter = not self.has_fractions(at) and frame[at].duplicated().any()
            if place and is_counter and copies(at) < copies():
                found[place] = at
        rest = [at for at in numbers if at not in found.values()]
        titles = [self.sheet.header[at] for at in rest]
        is_named = any(vocabulary.metric_named(title, self.metric) for title in titles)
        if rest and not is_named and set(CELL) <= set(found):
            found.setdefault("score", next(filter(self.has_fractions, rest), rest[-1]))
        if copies() or found == self.columns:
            return []
        pairs = [(role, self.name(found[role])) for role in ROLES if role in found]
        return [(" and ".join(f"{name!r} is the {role}" for role, name in pairs), pairs)]

    def _give(self, role: str, name: str) -> None:
        header = self.sheet.header
        numbers = [str(at + 1) for at in range(len(header))]
        if name in header or name in numbers:
            at = header.index(name) if name in header else numbers.index(name)
            if at in self.columns.values():
                raise InputError(f"--columns: {name!r} has two roles. Give it one.")
            self.columns[role] = at
        elif not self.hints.shared:
            raise InputError(
                f"--columns: {self.sheet.where} has no column {name!r}. {suggest(name, header)}"
            )

    def _lists_metrics(self, at: int) -> bool:
        labels = set(self.sheet.columns[at])
        named = (vocabulary.metric_named(x, self.metric) or vocabulary.is_score(x) for x in labels)
        return any(named) and not self.below(Suspicion.STRONG, labels, "model")

    def _know_mlr3(self, words: list[str]) -> None:
        """Its `iteration` counts the folds, if the resampling is one cross-validation."""
        if "resampling_id" in words and "iteration" in words and self.given.isdisjoint(PLACE):
            is_cv = set(self.sheet.columns[words.index("resampling_id")]) == {"cv"}
            if is_cv and self.columns.get("repeat") == words.index("iteration"):
                self.columns.setdefault("fold", self.columns.pop("repeat"))


def _without_skipped(sheet: Sheet, hints: Hints) -> Sheet:
    """Without the columns that `skip` names, and the rows that have such a name in a cell."""
    skipped = set(hints.names("skip"))
    if not skipped and not hints.names("keep"):
        return sheet
    names = dict.fromkeys(cell for cells in (sheet.header, *sheet.columns) for cell in cells)
    for name in (*skipped, *hints.names("keep")):
        if not hints.shared and name not in names:
            words = [each for each in names if re.search(r"[^\W\d]", each)]
            raise InputError(
                f"--columns: {sheet.where} has no row or column {name!r}. {suggest(name, words)}"
            )
    columns = [at for at, title in enumerate(sheet.header) if title not in skipped]
    # A heading such as 3 is no reason to leave out the rows with that score.
    skipped -= {title for title in sheet.header if title.isdecimal()}
    keys = [cells for cells in sheet.columns if not read_scores(cells).has_fractions]
    rows = [row for row in range(len(sheet.lines)) if skipped.isdisjoint(c[row] for c in keys)]
    if not rows or not columns:
        raise InputError(f"--columns: `skip` leaves nothing of {sheet.where}. Skip less.")
    return sheet.part(rows, columns)
