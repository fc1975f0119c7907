"""From a table in any layout to a row for each cell or fold, with a column for each metric.

Each row's index is its row in the sheet. Beside a metric, `METRIC_sd` holds the deviations and
`METRIC_at` the column of the sheet that the score is from.
"""

import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

from brainbench.data.readers import dataset_name
from brainbench.errors import InputError
from brainbench.metrics import METRICS, Metric
from brainbench.store.cells import unguard
from brainbench.tables import vocabulary
from brainbench.tables.hints import AXES
from brainbench.tables.results import CELL, PLACE, SIZES
from brainbench.tables.roles import Roles
from brainbench.tables.score_text import is_prose
from brainbench.tables.vocabulary import Suspicion, is_score, metric_named, tokens, word

_DECIMAL = re.compile(r"\d*[.,]\d+")


class Layout:
    def __init__(self, roles: Roles, *, exact: bool) -> None:
        """A table is `exact` if a known program wrote it, so that each name means what it says."""
        self._roles, self._sheet, self._exact = roles, roles.sheet, exact
        self._file = dataset_name(self._sheet.name)
        self.metrics: dict[str, Metric] = {}
        columns = roles.columns
        remarks = [at for at in roles.free_texts if is_prose(self._sheet.columns[at])]
        numbers = [at for at in roles.free if at not in remarks]
        self.is_long = self._is_long(numbers)
        self.across = None if self.is_long else self._across()
        self._find_names()
        numbers = [at for at in numbers if at in roles.free]
        roles.passed_over += [roles.name(at) for at in roles.free if at not in numbers]
        keys = [role for role in (*AXES, "metric") if role in columns]
        rows = pd.DataFrame(
            {role: [*map(cache(unguard), self._sheet.columns[columns[role]])] for role in keys},
            pd.RangeIndex(len(self._sheet.lines)),
        )
        rows = self._long(rows, numbers) if self.is_long else self._wide(rows, numbers)
        for axis in () if exact else [axis for axis in CELL if axis in rows]:
            if axis not in roles.given and axis != roles.hints.get("header"):
                rows = self._without_places(rows, axis)
        if "value" in rows:
            rows = self._spread(rows if self.is_long else self._without_metrics(rows))
        # A table of one model, or of one dataset, is named after it.
        roles.from_file = [axis for axis in CELL if axis not in rows]
        if roles.from_file and "dataset" in columns and self.is_long:
            self._refuse_unknown_names()
        self.rows = rows.assign(**dict.fromkeys(roles.from_file, self._file))

    def _is_long(self, numbers: list[int]) -> bool:
        roles = self._roles
        if roles.hints.get("header") or "score" in roles.columns:
            return "score" in roles.columns
        titles = [self._sheet.header[at] for at in numbers if at not in roles.texts]
        has_scores = any(metric_named(title, roles.metric) or is_score(title) for title in titles)
        if set(CELL) <= set(roles.columns):
            return has_scores or sum(map(_is_numbered, titles)) < 2
        return has_scores and not any(roles.below(Suspicion.STRONG, titles, "model"))

    def _across(self) -> str:
        """What the headings of a wide table name."""
        roles, header = self._roles, self._sheet.header
        if given := roles.hints.get("header"):
            if given in roles.columns:
                raise InputError(f"--columns: both a column and the header give the {given}.")
            return given
        if set(CELL) <= set(roles.columns):
            places = [place for title in header for place in vocabulary.without_place(title)[1]]
            if places and places[0] not in roles.columns:
                return places[0]
            raise roles.doubt(
                "its numbered columns may stand for folds or for repeats.",
                *((f"they are {place}s", [("header", place)]) for place in PLACE),
            )
        for place in PLACE:
            # aeon and tsml head a column of datasets "Resamples:" or "folds:".
            at = roles.columns.get(place)
            numbered = sum(map(str.isdecimal, header)) > len(header) / 2 - 1
            if at == 0 and place not in roles.given and numbered and roles.scores[0].is_text:
                roles.columns["dataset"] = roles.columns.pop(place)
                return "repeat"
        return "dataset" if "model" in roles.columns and "dataset" not in roles.columns else "model"

    def _find_names(self) -> None:
        """Find the column that names the rows, if no heading says which it is."""
        roles, columns, cells = self._roles, self._roles.columns, self._sheet.columns
        texts = roles.free_texts
        has_places = not set(PLACE).isdisjoint(columns)
        if self.is_long and "model" in columns and "dataset" not in columns and not has_places:
            raise roles.doubt(
                "it names models but no datasets. Add a column 'dataset'.",
                *(roles.long_reading() if texts else []),
            )
        if set(CELL).isdisjoint(columns):
            down = "model" if self.across == "dataset" else "dataset"
            if has_places or "metric" in columns:  # a name stands beside each of its folds
                texts = [at for at in texts if len(set(cells[at])) < len(cells[at])]
            elif not texts and roles.free:
                texts = roles.free
                self._refuse_numbers_as_names(texts[0], down)
            if texts:
                columns[down] = texts[0]
        for place in [place for place in PLACE if place in columns and place not in roles.given]:
            # If the rows differ without it, a column such as "iteration" numbers nothing.
            others = [cells[at] for role, at in columns.items() if role not in (place, "score")]
            is_idle = len({*zip(*others, strict=True)}) == len(self._sheet.lines)
            is_plain = self.is_long and word(self._sheet.header[columns[place]]) == place
            if is_idle and not is_plain and len(set(cells[columns[place]])) > 1:
                del columns[place]

    def _refuse_unknown_names(self) -> None:
        """Words that recur within each dataset may name the models of what seems to be one."""
        roles, cells = self._roles, self._sheet.columns
        datasets = cells[roles.columns["dataset"]]
        for at in roles.free_texts:
            if len({*zip(datasets, cells[at], strict=True)}) >= 2 * len(set(datasets)):
                name = roles.name(at)
                raise roles.doubt(
                    f"no column names the models, and {name!r} is not understood.",
                    (f"{name!r} is the model", [("model", name)]),
                    ("the table is of one model", [("skip", name)]),
                )

    def _refuse_numbers_as_names(self, at: int, down: str) -> None:
        roles, first = self._roles, self._sheet.columns[at][0]
        if roles.has_fractions(at):
            raise self._sheet.error(
                0, f"{first} is a score. Put the {down}s' names in the first column."
            )
        raise roles.doubt(
            f"the rows have numbers for names, which may stand for {down}s, folds or repeats.",
            *((f"they are {axis}s", [(axis, roles.name(at))]) for axis in (down, "fold", "repeat")),
        )

    def _long(self, rows: pd.DataFrame, numbers: list[int]) -> pd.DataFrame:
        roles, header, wanted = self._roles, self._sheet.header, self._roles.metric
        score = roles.columns.get("score")
        named = self._metric_columns(numbers if score is None else [score])
        if score is None:
            general = [at for at in numbers if is_score(header[at]) and at not in named.values()]
            if "metric" not in rows and wanted.name in named:
                general = []
            if len(general) > 1:
                raise self._two_columns(general, "score")
            score = general[0] if general else None
        if score is not None and score not in named.values():
            if "metric" in rows:
                roles.passed_over += [roles.name(at) for at in numbers if at != score]
                self.metrics.clear()
                return rows.assign(**self._scores("value", score))
            named = {self._unnamed_metric([header[score]]).name: score} | named
        used = set(named.values())
        columns: dict[str, object] = {}
        for name, at in named.items():
            columns |= self._scores(name, at)
        others = [*SIZES, *(f"{name}_sd" for name in named)]
        for at in numbers:
            name = re.sub(r"_(std|stdev)$", "_sd", word(header[at]))
            if name in others:
                means = roles.scores[at].means
                columns[name] = np.where(np.isinf(means), np.nan, means)
            elif at not in used:
                roles.passed_over.append(roles.name(at))
        return rows.drop(columns="metric", errors="ignore").assign(**columns)

    def _metric_columns(self, candidates: list[int]) -> dict[str, int]:
        roles, header = self._roles, self._sheet.header
        found = {at: each for at in candidates if (each := metric_named(header[at], roles.metric))}
        if "score" in roles.columns and roles.metric.name not in METRICS:
            found = dict.fromkeys(candidates, roles.metric)
        elif self._exact:
            found = {at: each for at, each in found.items() if word(header[at]) == word(each.name)}
        if len(found) > 1 or any(is_score(header[at]) for at in candidates):
            # Beside another score, "error" may well be its standard error.
            for at in [at for at in found if word(header[at]) in ("error", "err")]:
                if found[at] is not roles.metric:
                    del found[at]
        columns: dict[str, int] = {}
        for at, metric in found.items():
            if columns.setdefault(metric.name, at) != at:
                raise self._two_columns([columns[metric.name], at], metric.name)
            self.metrics[metric.name] = metric
        return columns

    def _two_columns(self, columns: list[int], role: str) -> InputError:
        first, second = map(self._roles.name, columns[:2])
        return self._roles.doubt(
            f"the columns {first!r} and {second!r} both give the {role}.",
            *((f"{name!r} is meant", [("score", name)]) for name in (first, second)),
        )

    def _scores(self, name: str, at: int) -> dict[str, object]:
        means, deviations = self._roles.scores[at]
        return {name: means, f"{name}_sd": deviations, f"{name}_at": at}

    def _wide(self, rows: pd.DataFrame, numbers: list[int]) -> pd.DataFrame:
        roles, header, across = self._roles, self._sheet.header, str(self.across)
        first_key = min(roles.columns.values(), default=0)
        # Row numbers, as pandas and R write them.
        numbers = [at for at in numbers if header[at] or at > first_key or roles.has_fractions(at)]
        is_given = roles.hints.get("header")
        if across in PLACE and not is_given:
            others = [roles.name(at) for at in numbers if not _is_numbered(header[at])]
            if unknown := roles.below(Suspicion.SOME, others, "model"):
                raise roles.doubt(
                    f"{unknown[0]!r} is not understood: it stands among numbered {across}s.",
                    ("it is to be left out", [("skip", name) for name in unknown]),
                )
            roles.passed_over += others
            numbers = [at for at in numbers if _is_numbered(header[at])]
        plain = roles.below(Suspicion.STRONG, (header[at] for at in numbers), across)
        for at in numbers:
            title = header[at]
            is_number = _DECIMAL.fullmatch(title) and not is_given
            if not title or is_number or (title in plain and title in header[:at]):
                raise InputError(
                    f"{self._sheet.where}: column {at + 1} is headed {title!r}. The header must "
                    f"give each {across} a name of its own."
                )
        if plain and across in CELL and not is_given:
            self._refuse_doubtful_header(rows, plain, across)
        parts = [
            rows.assign(**{across: unguard(header[at])}, **self._scores("value", at))
            for at in numbers
        ]
        return pd.concat(parts) if parts else rows

    def _refuse_doubtful_header(self, rows: pd.DataFrame, titles: list[str], across: str) -> None:
        roles, down = self._roles, "model" if across == "dataset" else "dataset"
        if all(map(str.isdecimal, titles)):
            raise roles.doubt(
                f"the columns have numbers for names, such as {titles[0]}, which may stand for "
                f"{across}s, folds or repeats.",
                *((f"they are {axis}s", [("header", axis)]) for axis in (across, "fold", "repeat")),
            )
        if down not in rows or down in roles.given or rows.duplicated().any():
            return
        labels = {across: titles, down: list(rows[down].unique())}
        datasets, models = (vocabulary.likeness_to_models(labels[axis]) for axis in CELL)
        if datasets - models >= 0.5 and len(labels["dataset"]) > 1:
            name = roles.name(roles.columns[down])
            raise roles.doubt(
                f"its rows should be {down}s, but their names ({', '.join(labels[down][:3])}) and "
                f"those of its columns ({', '.join(titles[:3])}) suggest that they are {across}s.",
                *((f"the rows are {axis}s", [(axis, name)]) for axis in (across, down)),
            )

    def _without_places(self, rows: pd.DataFrame, axis: str) -> pd.DataFrame:
        """Take folds and repeats out of names such as "Fold 1" and forest_seed0."""
        roles = self._roles
        parts = {label: vocabulary.without_place(label) for label in rows[axis].unique()}
        placed = [x for x, (_, at) in parts.items() if at and x not in roles.kept]
        if max(Counter(parts[label][0] for label in placed).values(), default=0) < 2:
            return rows
        stems = [parts[label][0] for label in placed]
        others = [label for label in parts if label not in placed]
        suspicions = roles.suspicions([*stems, *others], "dataset")
        suspicions |= {x: s for x, s in roles.suspicions(others, "model").items() if s}
        kinds = {tuple(parts[label][1]) for label in placed}
        if not all(suspicions[x] for x in others) or len(kinds) > 1 or set(*kinds) & set(rows):
            pair = (
                ("header", axis) if axis == self.across else (axis, roles.name(roles.columns[axis]))
            )
            raise roles.doubt(
                f"{placed[0]!r} and {placed[1]!r} look like folds or repeats, but stand among the "
                f"{axis}s. Give folds and repeats a column of their own.",
                (f"each is a {axis}", [pair]),
            )
        roles.passed_over += others
        rows = rows[rows[axis].isin(placed)]
        places = {
            kind: rows[axis].map({label: parts[label][1][kind] for label in placed})
            for kind in kinds.pop()
        }
        if not any(stems):
            return rows.drop(columns=axis).assign(**places)
        return rows.assign(**places, **{axis: rows[axis].map(lambda label: parts[label][0])})

    def _without_metrics(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Take the metrics out of names such as forest_acc and forest_auc, if all have one."""
        roles = self._roles
        for axis in CELL:
            if axis not in rows or "metric" in rows or axis == roles.hints.get("header"):
                continue
            labels = list(rows[axis].unique())
            parts = {x: cut for x in labels if (cut := vocabulary.without_metric(x, roles.metric))}
            if len(parts) > 1 and set(roles.below(Suspicion.SOME, labels, "model")) <= set(parts):
                first = next(iter(parts.values()))[1]
                names, metrics = zip(*(parts.get(x, (x, first)) for x in rows[axis]), strict=True)
                return rows.assign(**{axis: names}, metric=metrics)
        return rows

    def _spread(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Turn rows of metric and value into a column for each metric."""
        roles = self._roles
        labels = rows["metric"] if "metric" in rows else pd.Series("score", rows.index)
        names = {}
        for label in labels.unique():
            if metric := metric_named(label, roles.metric):
                names[label] = self.metrics.setdefault(metric.name, metric).name
            elif is_score(label):
                names[label] = self._unnamed_metric(self._shared_words(rows)).name
            else:
                roles.passed_over.append(label)
        keys = [axis for axis in AXES if axis in rows]
        rows = rows.assign(metric=labels.map(names).to_numpy()).reset_index(names="value_row")
        rows = rows.dropna(subset="metric")
        # A repeated result stays a row of its own, to be refused with its line.
        copies = rows.groupby([*keys, "metric"]).cumcount()
        spread = rows[keys].assign(row=rows["value_row"], copy=copies)
        for name in self.metrics:
            for part in "", "_sd", "_at", "_row":
                spread[name + part] = rows["value" + part].where(rows["metric"] == name)
        groups = spread.groupby([*keys, "copy"], sort=False, as_index=False)
        return groups.first().set_index("row").drop(columns="copy")

    def _shared_words(self, rows: pd.DataFrame) -> list[str]:
        """Such as "loss", if the models are forest_loss and tree_loss."""
        groups = [
            [set(tokens(x)) for x in rows[axis].unique()] for axis in AXES[1:] if axis in rows
        ]
        return [part for each in groups if each[1:] for part in sorted(set.intersection(*each))]

    def _unnamed_metric(self, remarks: list[str]) -> Metric:
        """The metric of bare scores: the user's, or accuracy if nothing speaks against it."""
        roles, metric = self._roles, self._roles.metric
        is_of_one_model = "model" not in roles.columns and self.across in (*PLACE, None)
        if is_of_one_model and (cut := vocabulary.without_metric(self._file, metric)):
            self._file, named = cut[0], metric_named(cut[1], metric)  # aeon's HC2_accuracy.csv
            if named and not roles.hints.metric_named:
                metric = named
        if not roles.hints.metric_named and metric is roles.metric:
            corner = [self._sheet.header[at] for at in roles.columns.values()]
            for text in (*self._sheet.titles, *corner, *remarks, self._file):
                if option := vocabulary.other_metric_in(
                    text, metric, is_file_name=text == self._file
                ):
                    raise roles.doubt(
                        f"{text!r} suggests that the scores are not accuracy. Say what they are, "
                        f"with --metric {option} or with --metric accuracy."
                    )
        return self.metrics.setdefault(metric.name, metric)


def _is_numbered(title: str) -> bool:
    return title.isdecimal() or bool(vocabulary.without_place(title)[1])
