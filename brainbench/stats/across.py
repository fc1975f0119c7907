"""All the tests across datasets, for one metric."""

from dataclasses import dataclass

from brainbench.stats.anova import Anova, TukeyPair, anova, tukey
from brainbench.stats.cliques import Cliques, cliques
from brainbench.stats.friedman import Friedman, RankPair, RankTest, friedman, nemenyi
from brainbench.stats.means import Means
from brainbench.stats.wilcoxon import WilcoxonPair, wilcoxon_holm

Pair = WilcoxonPair | RankPair | TukeyPair


@dataclass(frozen=True)
class Procedure:
    """The choice of tests. It is made beforehand, never by looking at the data."""

    alpha: float = 0.05
    control: str | None = None
    unpaired: bool = False
    nemenyi: bool = False


@dataclass(frozen=True)
class AgainstControl:
    """A family of its own: fewer comparisons than all pairs, and so more power."""

    model: str
    wilcoxon_holm: tuple[WilcoxonPair, ...]
    mean_ranks_holm: RankTest | None


@dataclass(frozen=True)
class Tests:
    """A test that the table gives no ground for is None or empty."""

    mean_ranks: dict[str, float]
    all_tied: bool = False
    friedman: Friedman | None = None
    anova: Anova | None = None
    tukey: tuple[TukeyPair, ...] = ()
    wilcoxon_holm: tuple[WilcoxonPair, ...] = ()
    nemenyi: RankTest | None = None
    control: AgainstControl | None = None
    cliques: Cliques | None = None

    @property
    def deciding_pairs(self) -> tuple[Pair, ...]:
        """The comparisons that the verdict rests on."""
        if self.control is None:
            return self.nemenyi.pairs if self.nemenyi else self.wilcoxon_holm
        by_ranks = self.control.mean_ranks_holm
        return by_ranks.pairs if by_ranks else self.control.wilcoxon_holm


def compare_models(means: Means, procedure: Procedure) -> Tests:
    datasets, models = means.values.shape
    if datasets < 2 or models < 2:
        return Tests(means.mean_ranks)
    if means.all_tied:
        return Tests(means.mean_ranks, all_tied=True)
    alpha = procedure.alpha
    fitted = anova(means, blocked=not procedure.unpaired)
    signed_ranks = wilcoxon_holm(means, alpha)
    by_ranks = nemenyi(means, alpha) if procedure.nemenyi else None
    drawn: tuple[Pair, ...] = by_ranks.pairs if by_ranks else signed_ranks
    control = None
    if procedure.control is not None:
        control = AgainstControl(
            procedure.control,
            wilcoxon_holm(means, alpha, procedure.control),
            nemenyi(means, alpha, procedure.control) if procedure.nemenyi else None,
        )
    return Tests(
        mean_ranks=means.mean_ranks,
        friedman=friedman(means) if models > 2 else None,
        anova=fitted,
        tukey=tukey(means, fitted, alpha) if fitted else (),
        wilcoxon_holm=signed_ranks,
        nemenyi=by_ranks,
        control=control,
        cliques=cliques(
            means.mean_ranks, [(pair.a, pair.b) for pair in drawn if pair.better is not None]
        ),
    )
