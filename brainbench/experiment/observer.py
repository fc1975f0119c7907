"""How a run tells of its progress. The runner itself never prints."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brainbench.experiment.outstanding import Work
    from brainbench.experiment.plan import Plan


class Observer:
    """This one is silent. The command line overrides each method."""

    def loading(self, name: str, done: int, total: int) -> None:
        """A dataset is being read or fetched."""

    def planned(self, plan: "Plan", work: "list[Work]") -> None:
        """The study is checked, and `work` is what the store lacks."""

    def note(self, text: str) -> None:
        """A sentence for the user. It may come from any thread."""

    def advanced(self, seconds_done: float, seconds_left: float, workers: int) -> None:
        """Seconds are of work, summed over the workers."""
