"""`stats.json`: every test of every metric, for programs to read."""

import json
from dataclasses import fields
from typing import Any

from brainbench.report.comparison import Comparison, MetricComparison
from brainbench.report.significance_tables import significant_wins
from brainbench.stats.across import Tests


def report_json(comparison: Comparison) -> str:
    records = {name: _record(comparison, metric) for name, metric in comparison.metrics.items()}
    return json.dumps(records, indent=1, ensure_ascii=False, allow_nan=False, default=vars) + "\n"


def _record(comparison: Comparison, compared: MetricComparison) -> dict[str, Any]:
    untested = dict.fromkeys(field.name for field in fields(Tests))
    return {
        "higher_is_better": compared.metric.higher_is_better,
        "alpha": comparison.settings.procedure.alpha,
        "means": compared.counted.mean(skipna=False).dropna().to_dict(),
        **(vars(compared.tests) if compared.tests else untested),
        "significant_wins": significant_wins(comparison, compared).to_dict("index"),
        "datasets": compared.counted.index.tolist(),
        "duplicates": comparison.selection.duplicates,
        "missing": comparison.results.gaps,
    }
