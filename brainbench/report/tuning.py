"""What tuning chose, summed up."""

from collections import Counter, defaultdict
from dataclasses import replace

from brainbench.report.table import Cell, Table, number_cell
from brainbench.report.wording import count, listing
from brainbench.store.study import Choice, ModelRecord
from brainbench.tables.results import Results

_CROWDED_EDGE = 0.5  # the share of folds past which the space was probably too small


def _by(results: Results, *keys: str) -> dict[tuple[str, ...], list[Choice]]:
    groups = defaultdict(list)
    for choice in results.choices:
        groups[tuple(getattr(choice, key) for key in keys)].append(choice)
    return groups


def _crowded_edges(choices: list[Choice]) -> list[str]:
    tally = Counter(edge for choice in choices for edge in choice.edges)
    return [
        f"the {edge} in {folds / len(choices):.0%} of folds"
        for edge, folds in tally.most_common()
        if folds > _CROWDED_EDGE * len(choices)
    ]


def tuning_table(results: Results) -> Table:
    rows = []
    for names, choices in _by(results, "dataset", "model").items():
        texts = (", ".join(f"{k}={v}" for k, v in each.params.items()) for each in choices)
        ((commonest, folds),) = Counter(texts).most_common(1)
        share, failed = 100 * folds / len(choices), sum(each.failed for each in choices)
        numbers = number_cell(share, 0), number_cell(failed, 0)
        edges = Cell(listing(_crowded_edges(choices)))
        rows.append([*map(Cell, names), Cell(commonest), *numbers, edges])
    header = ["Dataset", "Model", "Most often chosen", "% of folds", "Failed", "On an edge"]
    note = (
        "Failed counts candidates, over all folds. Where most folds choose an edge of the search "
        "space, a better setting may lie beyond it."
    )
    return Table("tuning", "What tuning chose", header, rows, notes=[note], keys=2)


def edge_caveats(results: Results) -> list[str]:
    crowded = [
        f"{model} chose {listing(edges)}"
        for (model,), choices in _by(results, "model").items()
        if (edges := _crowded_edges(choices))
    ]
    if not crowded:
        return []
    return [f"Better settings may lie beyond the edge of a search space: {'; '.join(crowded)}."]


def tuning_sentences(results: Results) -> list[str]:
    """For the methods text."""
    records, users = {}, defaultdict(list)
    for name, model in results.model_records.items():
        part: ModelRecord | None = replace(model, name=name)
        while part:
            records[part.name], part = part, part.base
    for name, record in records.items():
        if record.tuning:
            users[record.tuning["metric"], record.tuning["folds"]].append(name)
    sentences = [
        f"{listing(names)} {'were' if names[1:] else 'was'} tuned inside each training fold, by "
        f"{metric} on {count(folds, 'inner fold')}, over the search spaces in the table of models."
        for (metric, folds), names in users.items()
    ]
    if filtered := [name for name, record in records.items() if record.filters]:
        sentences.append(f"The filters of {listing(filtered)} were fitted on training rows alone.")
    return sentences
