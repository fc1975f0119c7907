"""What a report holds, in reading order, for every format to render."""

from dataclasses import dataclass

from brainbench.report import score_tables, significance_tables
from brainbench.report.comparison import Comparison, MetricComparison
from brainbench.report.methods import methods
from brainbench.report.sweeps import SWEEPS, sweep_table
from brainbench.report.table import Table
from brainbench.report.tuning import tuning_table
from brainbench.report.verdict import caveats, statistic_lines, verdict


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table]
    is_detail: bool = False  # folded away on the page


@dataclass(frozen=True)
class Contents:
    title: str
    verdict: list[str]
    statistics: list[str]
    methods: str
    overview: list[Table]
    sections: list[Section]

    @property
    def tables(self) -> list[Table]:
        return self.overview + [table for section in self.sections for table in section.tables]


def gather(comparison: Comparison) -> Contents:
    headline = comparison.headline
    overview = _filled(
        score_tables.summary_table(comparison),
        significance_tables.versus_table(comparison),
        significance_tables.omnibus_table(comparison),
        score_tables.missing_table(comparison),
    )
    further = _filled(
        *significance_tables.rank_matrices(comparison, headline),
        significance_tables.ranking_table(comparison, headline),
        tuning_table(comparison.results),
        *(sweep_table(comparison, sweep) for sweep in SWEEPS),
    )
    setup = _filled(score_tables.datasets_table(comparison), score_tables.models_table(comparison))
    warnings = _filled(score_tables.warnings_table(comparison))  # up to a row a cell, so folded
    sections = [
        Section(headline.metric.title, _metric_tables(comparison, headline) + further),
        *(
            Section(compared.metric.title, _metric_tables(comparison, compared), is_detail=True)
            for compared in comparison.metrics.values()
            if compared is not headline
        ),
        *([Section("Warnings", warnings, is_detail=True)] if warnings else []),
        *([Section("Datasets and models", setup)] if setup else []),
    ]
    return Contents(
        title=comparison.results.name,
        verdict=verdict(comparison) + caveats(comparison),
        statistics=statistic_lines(comparison),
        methods=methods(comparison),
        overview=overview,
        sections=sections,
    )


def _metric_tables(comparison: Comparison, compared: MetricComparison) -> list[Table]:
    return _filled(
        score_tables.metric_table(comparison, compared),
        significance_tables.tukey_matrix(comparison, compared),
        significance_tables.pairs_table(comparison, compared),
    )


def _filled(*tables: Table) -> list[Table]:
    return [table for table in tables if table.rows]
