"""The findings of the joined answer as text."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from jfr.model.answer import Answer, GrowthFinding
from jfr.report.stack import stack_lines
from jfr.report.units import plural, rate, size
from jfr.report.wrapping import wrap

_MOST_SHOWN = 5
_INDENT = "    "
_LABELS = {
    "leak": ("leak", "red"),
    "undecided": ("undecided", "cyan"),
    "no-leak": ("no leak", "green"),
}


def finding_lines(answer: Answer, width: int, *, fold: bool) -> Iterator[str]:
    for number, finding in enumerate(answer.findings[:_MOST_SHOWN], 1):
        yield ""
        yield f"{f'#{number}':<3} {_title(finding)}"
        for sentence in (finding.summary, *finding.evidence):
            yield from wrap(sentence, width, _INDENT)
        if finding.site and finding.place:
            yield from (_INDENT + line for line in stack_lines(finding.site, fold=fold))
        if finding.remedy:
            yield from wrap(f"What to do: {finding.remedy}", width, _INDENT)
    if rest := answer.findings[_MOST_SHOWN:]:
        yield ""
        yield f"Not shown: {plural(len(rest), 'smaller finding')}. --json has all."


def _title(finding: GrowthFinding) -> str:
    word, colour = _LABELS[finding.status]
    figures = f"{size(finding.bytes)} allocated"
    if finding.resident_bytes is not None:
        figures = f"{size(finding.resident_bytes)} resident"
    if not finding.bytes and finding.resident_bytes is None:  # The JVM has only counted them.
        figures = "size unknown"
    if finding.bytes_per_second > 0:
        figures += f", {rate(finding.bytes_per_second)}"
    return f"{style(word, fg=colour, bold=True)}  {style(figures, bold=True)}  ({finding.cause})"
