"""The regression check's findings, for the terminal and as Markdown."""

import math
from collections import Counter

from brainbench.report.text import markdown, printable
from brainbench.tables.check import Finding, Rules

_MOST_LINES = 20  # of each kind, in the terminal


def _verdict(findings: list[Finding], rules: Rules, cells: int) -> str:
    failing = sum(rules.fails(finding.kind) for finding in findings)
    kinds = Counter(finding.kind for finding in findings)
    tally = ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or "no change"
    return f"Check {'failed' if failing else 'passed'}. Baseline cells: {cells}; {tally}."


def _failing_first(findings: list[Finding], rules: Rules) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not rules.fails(finding.kind), finding.kind))


def _scores(finding: Finding) -> list[str]:
    values = [math.nan if each is None else each for each in (finding.before, finding.after)]
    return [
        "none" if math.isnan(each) else f"{each:.{2 if abs(each) > 1 else 3}f}" for each in values
    ]


def as_text(findings: list[Finding], rules: Rules, cells: int) -> str:
    lines = [_verdict(findings, rules, cells)]
    shown: Counter[str] = Counter()
    for finding in _failing_first(findings, rules):
        shown[finding.kind] += 1
        if shown[finding.kind] <= _MOST_LINES:
            change = " -> ".join(_scores(finding))
            remark = f" ({finding.remark})" if finding.remark else ""
            lines.append(
                f"  {finding.kind}: {finding.model} on {finding.dataset}: {change}{remark}"
            )
        elif shown[finding.kind] == _MOST_LINES + 1:
            lines.append(f"  {finding.kind}: and more, which --markdown lists")
    return "\n".join(map(printable, lines))


def as_markdown(findings: list[Finding], rules: Rules, cells: int) -> str:
    lines = [f"**{_verdict(findings, rules, cells)}**", ""]
    if findings:
        lines += [
            "| Change | Dataset | Model | Baseline | Now | Remark |",
            "|---|---|---|--:|--:|---|",
        ]
    for finding in _failing_first(findings, rules):
        names = markdown(finding.dataset), markdown(finding.model)
        row = finding.kind, *names, *_scores(finding), markdown(finding.remark)
        lines.append(f"| {' | '.join(row)} |")
    return "\n".join([*lines, ""])
