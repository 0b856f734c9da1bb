"""Counts the judge's errors over many workloads."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from jfr.judge.thresholds import ENOUGH_SAMPLES
from stress.verdicts import shapes
from stress.verdicts.workloads import Outcome, run

ALL_HEALTHY, WITH_LATE, ALL_LEAKS = "all healthy", "all, with the late ones", "all leaks"
_HEALTHY = [shape.__name__ for shape in shapes.HEALTHY]
_LEAKS = [shape.__name__ for shape in shapes.LEAKS]
ROWS = (*_HEALTHY, ALL_HEALTHY, shapes.late_warm_up.__name__, WITH_LATE, *_LEAKS, ALL_LEAKS)


class Row:
    def __init__(self) -> None:
        self.asked: Counter[str] = Counter()
        self._yes: Counter[str] = Counter()

    def add(self, answers: dict[str, bool]) -> None:
        self.asked.update(answers.keys())
        self._yes.update(question for question, answer in answers.items() if answer)

    def share(self, question: str) -> float:
        return self._yes[question] / self.asked[question]


def measure(seeds: Iterable[int]) -> dict[str, Row]:
    rows: defaultdict[str, Row] = defaultdict(Row)
    for outcome in map(run, seeds):
        answers = _of_leak(outcome) if outcome.shape in _LEAKS else _of_healthy(outcome)
        rows[outcome.shape].add(answers)
        if outcome.shape in (*_HEALTHY, *_LEAKS):
            rows[ALL_LEAKS if outcome.shape in _LEAKS else ALL_HEALTHY].add(answers)
        if outcome.shape not in _LEAKS:
            rows[WITH_LATE].add(answers)
    return rows


def _of_healthy(outcome: Outcome) -> dict[str, bool]:
    """A false leak counts whether it is conclusive or not."""
    answer = outcome.answer
    answers = {
        "recordings": True,
        "leak": answer.status == "leak",
        "no-leak": answer.status == "no-leak",
        "growing": any(site.verdict == "growing" for site in outcome.report.sites),
    }
    if site := outcome.site:
        answers["steady"] = site.verdict == "steady"
    return answers


def _of_leak(outcome: Outcome) -> dict[str, bool]:
    site = outcome.site
    verdict = site.verdict if site else None
    answers = {
        "recordings": True,
        "no-leak": outcome.answer.status == "no-leak",
        "denied": outcome.answer.status == "no-leak"
        and outcome.true_rate > outcome.answer.slowest_seen,
        "steady": verdict == "steady",
    }
    if outcome.leaked_samples >= ENOUGH_SAMPLES:
        answers["growing"] = verdict == "growing"
        answers["leak"] = outcome.answer.status == "leak"
    if site and verdict == "growing":
        low, high = site.bytes_per_second_low or 0, site.bytes_per_second_high or 0
        answers["covered"] = low <= outcome.true_rate <= high
    return answers
