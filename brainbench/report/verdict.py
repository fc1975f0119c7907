"""What the tests found, in sentences."""

from brainbench.report.comparison import Comparison
from brainbench.report.table import number, p_clause
from brainbench.report.tuning import edge_caveats
from brainbench.report.wording import count, listing
from brainbench.stats.across import Tests
from brainbench.stats.wilcoxon import datasets_needed

_GAPS_NAMED = 12


def verdict(comparison: Comparison) -> list[str]:
    """Paragraphs about the chosen metric."""
    compared, tests = comparison.headline, comparison.headline.tests
    name = compared.metric.name
    datasets, models = compared.counted.shape
    if comparison.selection.blocked:
        return [
            f"No tests were run: {count(len(comparison.results.gaps), 'cell')} without a result "
            "would bias them. Finish the study, or choose --missing drop-datasets or --missing "
            "drop-models."
        ]
    if tests is None:
        return [
            f"No tests were run: no dataset is left on which every model has a value of {name}."
        ]
    if models == 1:
        return [f"There is one model, {comparison.reference}, and so nothing to compare it with."]
    if datasets == 1:
        return _one_dataset(comparison)
    if tests.all_tied:
        return [f"All {models} models have the same {name} on each of the {datasets} datasets."]
    return [
        f"{_leader(comparison, tests)} {_omnibus(comparison, tests)}",
        _pairwise(comparison, tests),
        *_power(comparison, tests),
    ]


def _leader(comparison: Comparison, tests: Tests) -> str:
    compared = comparison.headline
    best = min(tests.mean_ranks.values())
    leaders = [model for model, rank in tests.mean_ranks.items() if rank == best]
    datasets, models = compared.counted.shape
    return (
        f"By {compared.metric.name} on {datasets} datasets, {listing(leaders)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best mean rank of {models} models "
        f"({best:.2f})."
    )


def _omnibus(comparison: Comparison, tests: Tests) -> str:
    if tests.friedman is None:
        return "With two models, Wilcoxon's signed-rank test takes the place of Friedman's."
    p = tests.friedman.deciding_p
    if p < comparison.settings.procedure.alpha:
        return f"The models differ (Friedman test, {p_clause(p)})."
    return (
        f"The Friedman test finds no difference among the models ({p_clause(p)}), so read the "
        "comparisons of pairs with caution."
    )


def _pairwise(comparison: Comparison, tests: Tests) -> str:
    reference = comparison.reference
    winners = {
        pair.b if pair.a == reference else pair.a: pair.better
        for pair in tests.deciding_pairs
        if reference in (pair.a, pair.b)
    }
    outcomes = {
        model: 0 if winners[model] is None else 1 if winners[model] == reference else -1
        for model in comparison.summary.index.drop(reference)
    }
    return _standing(comparison, outcomes, _pairwise_test(comparison))


def _pairwise_test(comparison: Comparison) -> str:
    procedure = comparison.settings.procedure
    if not procedure.nemenyi:
        return "Wilcoxon-Holm"
    return "mean ranks with Holm's adjustment" if procedure.control else "Nemenyi"


def _standing(comparison: Comparison, outcomes: dict[str, int], test: str) -> str:
    """Which models the reference beats (1), loses to (-1) and is not told apart from (0)."""
    phrases = {
        1: "is significantly better than",
        -1: "is significantly worse than",
        0: "is not shown to differ from",
    }
    clauses = [
        f"{phrase} {listing(models, last='and' if outcome else 'or')}"
        for outcome, phrase in phrases.items()
        if (models := [model for model in outcomes if outcomes[model] == outcome])
    ]
    alpha = comparison.settings.procedure.alpha
    return f"{comparison.reference} {'; it '.join(clauses)} ({test}, α = {alpha:g})."


def _power(comparison: Comparison, tests: Tests) -> list[str]:
    procedure, datasets = comparison.settings.procedure, len(comparison.headline.counted)
    comparisons = len(tests.deciding_pairs)
    needed = datasets_needed(comparisons, procedure.alpha)
    if datasets >= needed or procedure.nemenyi:
        return []
    advice = (
        "" if procedure.control or comparisons == 1 else " A --control needs fewer comparisons."
    )
    return [
        f"{datasets} datasets are too few to find a difference: with {count(comparisons, 'pair')} "
        f"to compare, even a model that wins on every dataset needs {needed}.{advice}"
    ]


def _one_dataset(comparison: Comparison) -> list[str]:
    compared, models = comparison.headline, comparison.results.models
    dataset, best = compared.counted.index[0], comparison.summary.index[0]
    score = number(compared.counted.loc[dataset, best], compared.metric.decimals)
    leaders = comparison.summary["mean_rank"].nsmallest(1, keep="all").index.tolist()
    sentences = [
        f"Tests across datasets need two or more, and there is one. On {dataset}, the best "
        f"{compared.metric.name} is {score}, by {listing(leaders)}."
    ]
    row = (comparison.results.datasets.index(dataset), models.index(comparison.reference))
    outcomes = {
        model: int(compared.folds.outcomes[row][models.index(model)])
        for model in comparison.summary.index
        if compared.folds.paired[row][models.index(model)]
    }
    if outcomes:
        sentences.append(_standing(comparison, outcomes, "corrected resampled t-test"))
    elif dataset in comparison.results.dataset_records:
        pooled = dataset in compared.pooled
        cause = "some test fold lacks a class" if pooled else "none is valid on these folds"
        sentences.append(f"No t-test tells whether the models differ, since {cause}.")
    return sentences


def statistic_lines(comparison: Comparison) -> list[str]:
    """The figures behind the verdict, a line a test."""
    tests = comparison.headline.tests
    if tests is None or not tests.wilcoxon_holm:
        return []
    lines = []
    if ranks := tests.friedman:
        lines.append(f"Friedman: χ²({ranks.df}) = {ranks.statistic:.2f}, {p_clause(ranks.p)}.")
        if refined := ranks.iman_davenport:
            lines.append(
                f"Iman-Davenport: F{refined.df} = {refined.statistic:.2f}, {p_clause(refined.p)}."
            )
        else:
            lines.append(
                "Every dataset ranks the models alike, so Iman-Davenport's F is undefined."
            )
        if ranks.permutation_p is not None:
            lines.append(
                f"Friedman by permutation, for few datasets: {p_clause(ranks.permutation_p)}."
            )
    if (anova := tests.anova) is None:
        lines.append(
            "The models differ by the same amounts on every dataset. With no variance left, ANOVA "
            "and Tukey HSD do not apply."
        )
    elif anova.greenhouse_geisser_p is None:
        lines.append(f"One-way ANOVA: F{anova.df} = {anova.statistic:.3f}, {p_clause(anova.p)}.")
    else:
        lines += [
            f"ANOVA blocked by dataset: F{anova.df} = {anova.statistic:.2f}, {p_clause(anova.p)}.",
            f"Greenhouse-Geisser: ε = {anova.epsilon:.2f}, {p_clause(anova.greenhouse_geisser_p)}.",
        ]
    if tests.nemenyi:
        lines.append(f"Nemenyi's critical difference: {tests.nemenyi.critical_difference:.3f}.")
    if tests.control and (by_ranks := tests.control.mean_ranks_holm):
        lines.append(f"Bonferroni-Dunn critical difference: {by_ranks.critical_difference:.3f}.")
    return lines


def caveats(comparison: Comparison) -> list[str]:
    """What was left out, and why."""
    selection, policy = comparison.selection, comparison.settings.missing
    notes = list(comparison.results.notes)
    if selection.dropped:
        dropped = count(len(selection.dropped), "model" if policy == "drop-models" else "dataset")
        notes.append(
            f"The summary and the tests leave out {dropped} with missing cells ({policy}): "
            f"{listing(selection.dropped, _GAPS_NAMED)}."
        )
    if twins := [f"{name} (as {twin})" for name, twin in selection.duplicates.items()]:
        notes.append(f"Duplicate datasets are shown but count once: {listing(twins, _GAPS_NAMED)}.")
    if selection.undefined:
        notes.append(
            f"Left out, since they have no value of {comparison.settings.metric}: "
            f"{listing(selection.undefined, _GAPS_NAMED)}."
        )
    records = comparison.results.dataset_records.values()
    if kept := [f"{each.name} ({listing(each.kept, 3)})" for each in records if each.kept]:
        notes.append(
            "Scores may be too high where a column that gives the class away was kept: "
            f"{listing(kept, _GAPS_NAMED)}."
        )
    if warned := list(dict.fromkeys(each.model for each in comparison.results.warnings)):
        first = comparison.results.warnings[0].message.rstrip(".")
        notes.append(
            f"There were warnings from {listing(warned, _GAPS_NAMED)}, which the table of warnings "
            f"lists. The first: {first}."
        )
    notes += edge_caveats(comparison.results)
    counted = comparison.headline.counted.index
    if undefined := [name for name in selection.datasets if name not in counted]:
        notes.append(
            f"Left out, since {comparison.settings.metric} is undefined there for some model: "
            f"{listing(undefined, _GAPS_NAMED)}."
        )
    pairings = comparison.results.scores.groupby("dataset")["pairing"].nunique()
    if unpaired := int((pairings > 1).sum()):
        notes.append(
            f"On {count(unpaired, 'dataset')} the sources are not known to share their folds, so "
            "models from different sources are compared by their means alone, without marks."
        )
    return notes


def gap_lines(comparison: Comparison) -> list[str]:
    """A line for each dataset and cause, since a dataset that is lost takes every model along."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    for gap in comparison.results.gaps:
        groups.setdefault((gap.dataset, gap.kind, gap.reason), []).append(gap.model)
    lines, unnamed = [], len(comparison.results.gaps)
    for (dataset, kind, reason), models in list(groups.items())[:_GAPS_NAMED]:
        every = len(models) == len(comparison.results.models) > 3
        lines.append(
            f"{'every model' if every else listing(models)} on {dataset}: {kind} ({reason})"
        )
        unnamed -= len(models)
    if unnamed:
        lines.append(f"and {unnamed:,} more, which tables/missing.md lists")
    return lines
