"""The report's essentials as text that fits the terminal."""

import click

from brainbench.report import score_tables, significance_tables
from brainbench.report.comparison import Comparison
from brainbench.report.formats.plain import paragraph, table_text
from brainbench.report.sweeps import SWEEPS, sweep_table
from brainbench.report.verdict import caveats, gap_lines, statistic_lines, verdict

# Larger tables than these would push the verdict far out of sight.
_MOST_MODELS = 8
_MOST_DATASETS = 20


def report_text(comparison: Comparison, width: int, full: bool = False) -> str:
    """The verdict, then the summary. `full` adds every metric's tables, however large."""
    compared = comparison.headline
    datasets, models = compared.means.shape
    parts = [click.style(paragraph(comparison.results.name, width), bold=True)]
    parts += [paragraph(text, width) for text in verdict(comparison) + caveats(comparison)]
    if gaps := gap_lines(comparison):
        parts.append("\n".join(["Missing cells:", *(paragraph(gap, width, "  ") for gap in gaps)]))
    parts.append(table_text(score_tables.summary_table(comparison), width))
    parts.append("\n".join(paragraph(line, width) for line in statistic_lines(comparison)))
    tables = [significance_tables.versus_table(comparison)]
    if full:
        tables.append(significance_tables.omnibus_table(comparison))
    for shown in comparison.metrics.values() if full else [compared]:
        if full or 2 < models <= _MOST_MODELS:
            tables.append(significance_tables.tukey_matrix(comparison, shown))
        if full or (datasets <= _MOST_DATASETS and (models <= _MOST_MODELS or datasets == 1)):
            tables.append(score_tables.metric_table(comparison, shown))
            tables.append(significance_tables.ranking_table(comparison, shown))
    swept = (sweep_table(comparison, sweep) for sweep in SWEEPS)
    tables += (table for table in swept if full or len(table.rows) <= 2 * _MOST_DATASETS)
    parts += [table_text(table, width) for table in tables]
    return "\n\n".join(filter(None, parts))
