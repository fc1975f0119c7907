"""A paragraph for a paper's methods section that states what was run."""

from collections import defaultdict

from brainbench import __version__
from brainbench.report.comparison import Comparison
from brainbench.report.tuning import tuning_sentences
from brainbench.report.verdict import caveats
from brainbench.report.wording import count, listing
from brainbench.stats.across import Tests
from brainbench.stats.friedman import PERMUTATIONS
from brainbench.stats.wilcoxon import EXACT_UP_TO
from brainbench.store.study import TRAIN_SIZE
from brainbench.tables.results import Origin


def methods(comparison: Comparison) -> str:
    results, compared = comparison.results, comparison.headline
    alpha = comparison.settings.procedure.alpha
    sentences = [
        f"The study covers {count(len(results.models), 'model')} and "
        f"{count(len(results.datasets), 'dataset')}.",
        *map(_provenance, results.origins),
        *tuning_sentences(results),
        *caveats(comparison),
    ]
    kinds = results.sweeps["condition"].unique().tolist() if len(results.sweeps) else []
    if noise := [kind for kind in kinds if kind != TRAIN_SIZE]:
        sentences.append(
            f"The trained models were scored again on test rows with noise ({listing(noise)})."
        )
    if TRAIN_SIZE in kinds:
        sentences.append(
            "For learning curves, all models were trained on the same nested, stratified samples "
            "of each fold's training rows."
        )
    if compared.pooled:
        sentences.append(
            f"On {count(len(compared.pooled), 'dataset')} some test fold lacks a class, so there "
            f"{compared.metric.name} comes from confusion counts summed over the folds (Forman and "
            "Scholz 2010)."
        )
    if compared.metric.has_positive and results.dataset_records:
        sentences.append(
            f"{compared.metric.title} is about the positive class that the table of datasets "
            "names. Where it names none, built-in metrics are averaged over the classes."
        )
    if comparison.selection.blocked:
        sentences.append("Since cells are missing, no tests across datasets were run.")
    elif compared.tests and compared.tests.wilcoxon_holm:
        sentences += _across_datasets(comparison, compared.tests)
    if compared.folds.tested:
        sentences.append(
            f"Within a dataset, models were compared with {comparison.base} on the same folds by "
            "the two-sided corrected resampled t-test (Nadeau and Bengio 2003), without adjustment "
            "for the number of tests."
        )
    sentences.append(
        f"The significance level is {alpha:g}. The analysis was made with brainbench {__version__}."
    )
    return " ".join(sentences)


def _provenance(origin: Origin) -> str:
    models, study = listing(origin.models), origin.study
    if study is None:
        return f"The results of {models} were taken as given from {origin.name}."
    users = defaultdict(list)
    for record in study.datasets:
        users[record.protocol.description].append(record.name)
    usual, *others = sorted(users, key=lambda each: -len(users[each])) or ["cross-validation"]
    protocols = [usual, *(f"{each} for {listing(users[each], 5)}" for each in others)]
    versions = ", ".join(f"{name} {version}" for name, version in study.versions.items())
    return (
        f"We evaluated {models} by {', and by '.join(protocols)}, with the same rows for every "
        f"model and the settings in the table of models{f' ({versions})' if versions else ''}."
    )


def _across_datasets(comparison: Comparison, tests: Tests) -> list[str]:
    procedure, datasets = comparison.settings.procedure, len(comparison.headline.counted)
    sentences = [
        f"Tests across datasets use one mean per model and dataset ({datasets} datasets for "
        f"{comparison.settings.metric})."
    ]
    if tests.friedman:
        form = "in Iman and Davenport's F form"
        if tests.friedman.permutation_p is not None:
            form = f"with its p-value from up to {PERMUTATIONS:,} permutations"
        elif tests.friedman.iman_davenport is None:
            form = "in its χ² form"
        sentences.append(
            f"Ranks were compared by Friedman's test, corrected for ties, {form} (Demšar 2006)."
        )
    family = f"all {count(len(tests.wilcoxon_holm), 'pair')}"
    if tests.control:
        family = (
            f"the comparisons with the control, {tests.control.model} (in the diagram: {family})"
        )
    sentences.append(
        "Pairs were compared by the two-sided Wilcoxon signed-rank test "
        f"({'exact' if datasets <= EXACT_UP_TO else 'normal approximation'}, zero differences "
        f"split evenly)" + (f", with Holm's adjustment over {family}." if tests.friedman else ".")
    )
    if tests.nemenyi:
        against = (
            ", and with the control by z-tests with Holm's adjustment" if tests.control else ""
        )
        sentences.append(f"The verdict rests on mean ranks, compared by Nemenyi's test{against}.")
    if tests.anova and procedure.unpaired:
        sentences.append(
            "Means were compared by one-way ANOVA and Tukey's HSD, which ignore that the models "
            "share their datasets."
        )
    elif tests.anova:
        sentences.append(
            "Means were compared by ANOVA with the dataset as a block, with the Greenhouse-Geisser "
            "correction, and by Tukey's HSD on its residual mean square."
        )
    return sentences
