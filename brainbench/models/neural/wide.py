"""Training nets that are too large for a SIMD lane each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from brainbench.compiled.simd import LANES, aligned_zeros
from brainbench.models.neural import wide_turns
from brainbench.models.neural.basics import Schedule, add_product
from brainbench.models.neural.first_layer import Form, cheapest_form, echoes, lag_factors
from brainbench.models.neural.weights import Run, layers_of

#: The bias of the padding units. They never fire, and so never learn.
_SILENT = -1e4
_CACHE_BYTES = 60_000
_MOST_TURNS = 4


def _rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def nets_per_batch(sizes: np.ndarray) -> int:
    """Nets gain from taking turns while they nearly all stay in the first-level cache."""
    return max(1, min(_MOST_TURNS, _CACHE_BYTES // (4 * _Layout(sizes, sizes[0], 10).size)))


class _Layout:
    """Where each part of a net lies in its memory."""

    def __init__(self, sizes: np.ndarray, slots: int, lags: int) -> None:
        self.layers = np.zeros(len(sizes) - 1, wide_turns.LAYER)
        self.size = below = 0
        for layer, units in zip(self.layers, sizes[1:].tolist(), strict=True):
            width = _rounded_up(units, LANES)
            layer["units"], layer["width"] = units, width
            parts = {"values": width, "errors": width}
            if below:
                parts |= {"weights": 2 * below * _rounded_up(units, 4), "biases": 2 * width}
            else:
                parts |= {"weights": slots * width, "history": 2 * lags * width}
            for name, length in parts.items():
                layer[name] = self.size
                self.size += length
            below = width

    def first(self, memory: np.ndarray, part: str, rows: int) -> np.ndarray:
        """A view of rows of the first layer's table or history."""
        layer = self.layers[0]
        return memory[layer[part] :][: rows * layer["width"]].reshape(rows, -1)

    def later(self, matrices: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each matrix after the first, with the place of each of its weights."""
        for layer, matrix in zip(self.layers[1:], matrices, strict=True):
            vector, lane = np.divmod(np.arange(len(matrix) - 1)[:, None], LANES)
            unit = np.arange(layer["units"])
            links = (vector * _rounded_up(len(unit), 4) + unit) * wide_turns.LINK + lane
            biases = unit // LANES * wide_turns.LINK + unit % LANES
            yield matrix, np.vstack([layer["biases"] + biases, layer["weights"] + links])


def train(
    runs: Sequence[Run], sizes: np.ndarray, targets: np.ndarray, stages: Sequence[Schedule]
) -> Iterator[object]:
    """As `narrow.train`."""
    alike = defaultdict(list)
    for run in runs:
        form = cheapest_form(np.insert(run.inputs, 0, 1, axis=1))
        alike[type(form), len(run.labels)].append((run, form))
    targets = np.pad(targets.astype(np.float32), [(0, 0), (0, -sizes[-1] % LANES)])
    turns = (_train_in_turns(group, sizes, targets, stages) for group in alike.values())
    return zip(*turns, strict=True)


def _train_in_turns(
    group: Sequence[tuple[Run, Form]],
    sizes: np.ndarray,
    targets: np.ndarray,
    stages: Sequence[Schedule],
) -> Iterator[None]:
    factors = lag_factors(stages[0].momentum)
    layout = _Layout(sizes, group[0][1].slots, len(factors))
    memory = aligned_zeros(len(group) * layout.size).reshape(len(group), -1)
    firsts = [
        _lay_out(own, layout, form, layers_of(run.weights, sizes))
        for own, (run, form) in zip(memory, group, strict=True)
    ]
    rows = _gather_rows(group, factors, layout.layers[0]["width"])
    for stage in stages:
        wide_turns.train(memory, layout.layers, rows, targets, stage)
        for own, start, (run, form) in zip(memory, firsts, group, strict=True):
            first = start if stage is stages[-1] else start.copy()
            form.recover(layout.first(own, "weights", form.slots), first)
            _add_last_steps(first, form.inputs, layout.first(own, "history", len(factors)), stage)
            matrices = layers_of(run.weights, sizes)
            matrices[0][:] = first[:, : sizes[1]]
            for matrix, places in layout.later(matrices[1:]):
                matrix[:] = own[places]
        yield


def _lay_out(
    memory: np.ndarray, layout: _Layout, form: Form, matrices: Sequence[np.ndarray]
) -> np.ndarray:
    """Put a net into its memory, and return its first matrix with the padding units."""
    inputs, units = matrices[0].shape
    first = np.zeros((inputs, layout.layers[0]["width"]), np.float32)
    first[0] = _SILENT
    first[:, :units] = matrices[0]
    form.fill(layout.first(memory, "weights", form.slots), first)
    for layer in layout.layers[1:]:
        memory[layer["biases"] :][: 2 * layer["width"]].reshape(-1, 2, LANES)[:, 0] = _SILENT
    for matrix, places in layout.later(matrices[1:]):
        memory[places] = matrix
    return first


def _gather_rows(
    group: Sequence[tuple[Run, Form]], factors: np.ndarray, width: int
) -> wide_turns.Rows:
    terms = [form.terms() for _, form in group]
    return wide_turns.Rows(
        labels=np.stack([run.labels for run, _ in group]),
        rate_factors=np.stack([run.rate_factors() for run, _ in group]),
        echoes=np.stack([echoes(form.inputs, factors) for _, form in group]),
        factors=np.concatenate([each.factors for each in terms]),
        slots=np.concatenate([each.slots for each in terms]) * np.int32(width),
        bounds=np.concatenate([[0], *(each.lengths for each in terms)]).cumsum(),
    )


def _add_last_steps(
    weights: np.ndarray, inputs: np.ndarray, history: np.ndarray, schedule: Schedule
) -> None:
    """Add what the table still lacks when training ends."""
    factors = lag_factors(schedule.momentum)
    factors[-2] += 1 / (1 - schedule.momentum)  # the row after the last would have written it
    steps = schedule.epochs * len(inputs) + np.arange(-len(factors), 0)
    errors = history[steps % len(factors)] * factors[:, None].astype(np.float32)
    add_product(weights, inputs[steps % len(inputs)].T.copy(), errors)
