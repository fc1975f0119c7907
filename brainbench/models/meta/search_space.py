"""The settings that tuning tries."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, StrictFloat, StrictInt, model_validator

Point = dict[str, Any]
_EDGE = 0.05  # of a range: how near its end a value counts as being on it


class Range(BaseModel):
    """Of whole numbers if both ends are whole, unless the parameter's default is not."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    low: StrictInt | StrictFloat
    high: StrictInt | StrictFloat
    log: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low should be below high")
        if self.log and self.low <= 0:
            raise ValueError("a log range starts above 0")
        return self

    def at(self, share: float) -> float:
        if self.log:
            return self.low * (self.high / self.low) ** share
        return self.low + (self.high - self.low) * share

    def is_whole(self, default: Any) -> bool:
        return float not in map(type, (self.low, self.high, default))


Grid = dict[str, list[Any] | Range]  # every combination of these


def points(grids: Sequence[Grid], defaults: Point, budget: int, seed: int) -> list[Point]:
    """All the grids' points or, if those pass `budget`, the defaults and a seeded sample."""
    listed = [_listed(grid, defaults, budget) for grid in grids]
    sizes = [math.prod(map(_size, grid.values())) for grid in listed]
    if sum(sizes) <= budget:
        found = [
            dict(zip(grid, values, strict=True))
            for grid in listed
            for values in itertools.product(*grid.values())
        ]
        return list({_changes(point, defaults): point for point in found}.values())
    generator, chosen = np.random.default_rng(seed), {_changes({}, defaults): Point()}
    shares = np.minimum(sizes, budget) / np.minimum(sizes, budget).sum()
    for _ in range(100 * budget):  # lists may repeat a value, so the budget may be out of reach
        if len(chosen) == budget:
            break
        grid = listed[generator.choice(len(listed), p=shares)]
        point = {
            name: _draw(values, defaults.get(name), generator) for name, values in grid.items()
        }
        chosen.setdefault(_changes(point, defaults), point)
    return list(chosen.values())


def _listed(grid: Grid, defaults: Point, budget: int) -> Grid:
    """A short range of whole numbers is a list."""
    listed = dict(grid)
    for name, values in grid.items():
        if isinstance(values, Range) and not values.log and values.is_whole(defaults.get(name)):
            whole = range(int(values.low), int(values.high) + 1)
            listed[name] = list(whole) if values.high - values.low < budget else values
    return listed


def _size(values: list[Any] | Range) -> float:
    return math.inf if isinstance(values, Range) else len(values)


def _changes(point: Point, defaults: Point) -> str:
    """Equal for points that make the same model."""
    return repr(sorted(each for each in point.items() if each[1] != defaults.get(each[0], ...)))


def _draw(values: list[Any] | Range, default: Any, generator: np.random.Generator) -> Any:
    if not isinstance(values, Range):
        return values[generator.integers(len(values))]
    value = values.at(generator.random())
    value = round(value) if values.is_whole(default) else float(f"{value:.4g}")
    return min(max(value, values.low), values.high)


def edges(point: Point, grids: Sequence[Grid]) -> dict[str, int]:
    """The numeric parameters that `point` has at the low (-1) or high (1) end of their values."""
    found = {}
    for name, value in point.items():
        low, high = [], []
        for values in (grid[name] for grid in grids if name in grid):
            if isinstance(values, Range):
                low.append(values.at(_EDGE))
                high.append(values.at(1 - _EDGE))
            else:
                low += filter(_is_number, values)
                high += filter(_is_number, values)
        if _is_number(value) and low and min(low) < max(high):
            found[name] = (value >= max(high)) - (value <= min(low))
    return {name: side for name, side in found.items() if side}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
