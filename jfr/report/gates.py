"""Whether a report fails a build, and why: `--fail-over` and `--fail-growth`."""

from __future__ import annotations

from typing import NamedTuple

from jfr.errors import JfrError
from jfr.model.report import Report
from jfr.report.conclusion import BLIND
from jfr.report.units import formatter, rate

_OVER_THE_LIMIT = 3


class Failure(NamedTuple):
    exit_status: int
    message: str


def gate(
    report: Report, *, most_bytes: int | None = None, most_growth: float | None = None
) -> Failure | None:
    """`most_growth` is in bytes a second. A recording that missed what grew cannot pass."""
    change = report.change
    amount = report.total_bytes if change is None else change.bytes * change.significant
    if most_bytes is not None and amount > most_bytes:
        what = "the total" if change is None else "the rise"
        words = formatter(report.unit)
        return Failure(
            _OVER_THE_LIMIT, f"{what} of {words(amount)} is over the limit of {words(most_bytes)}"
        )
    if most_growth is not None and (growth := _seen_growth(report)) > most_growth:
        return Failure(
            _OVER_THE_LIMIT, f"growth of {rate(growth)} is over the limit of {rate(most_growth)}"
        )
    is_blind = any(note.code == BLIND for note in report.notes)
    if (is_blind or (report.answer and report.answer.is_blind)) and (most_bytes, most_growth) != (
        None,
        None,
    ):
        return Failure(
            JfrError.exit_status,
            "memory grew where the recording could not see it, so the limit cannot be checked; "
            "jfr-read --diagnose says how to record it",
        )
    return None


def _seen_growth(report: Report) -> float:
    """Of several processes, only their sites are known."""
    if report.answer is None:
        every = (*report.sites, *report.unlisted)
        return sum(site.bytes_per_second or 0 for site in every if site.verdict == "growing")
    leaks = [each for each in report.answer.findings if each.status == "leak"]
    return sum(each.bytes_per_second for each in leaks if each.cause != "unseen")
