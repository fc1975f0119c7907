"""What every learner that holds others passes on to them."""

from collections.abc import Sequence

from brainbench.models.learner import Learner, Step


class Wrapper(Learner):
    def __init__(self, parts: Sequence[Step]) -> None:
        self.parts = parts
        self.is_opaque = any(part.is_opaque for part in parts)

    def inputs(self) -> list[tuple[str, str]]:
        return sorted({each for part in self.parts for each in part.inputs()})

    def has_inputs(self, inputs: list[tuple[str, str]]) -> bool:
        """The parts of one model entry share their code, so any that has code can tell."""
        return any(part.has_inputs(inputs) for part in self.parts)
