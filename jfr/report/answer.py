"""Makes `Report.answer` from the judge's codes: the headline, and the sentences that follow it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from jfr.model.answer import Answer, GrowthFinding
from jfr.model.report import Note
from jfr.report.conclusion import BLIND, BOUNDED_GROWTH, UNEXPLAINED_GROWTH, limit_sentence
from jfr.report.growth import finding_of
from jfr.report.holders import with_lost
from jfr.report.titles import leak_title
from jfr.report.units import duration, plural, rate, size

if TYPE_CHECKING:
    from jfr.model.growth import JudgedGrowth
    from jfr.model.observed import Observed

# A JVM has up to about this much from malloc for itself.
_LEAST_OLDER = 100 << 20
_WARMING = {
    "java_heap": "the Java heap",
    "jvm": "the JVM's classes and code",
    "agent": "the recorder itself",
}


def answer_of(judged: JudgedGrowth, observed: Observed) -> Answer:
    findings = [finding_of(each, observed) for each in judged.findings]
    if observed.inspection and observed.inspection.leaks and observed.has_every_site:
        findings = with_lost(findings, observed.inspection)
        judged = judged._replace(status="leak", conclusive=True, seconds_needed=None)
    alike = [each for each in findings if each.status == judged.status != "no-leak"]
    points = observed.snapshots_in_range
    answer = Answer(
        status=judged.status,
        conclusive=judged.conclusive,
        sentences=(),
        bytes_per_second=sum(each.bytes_per_second for each in alike),
        interval=(sum(each.interval[0] for each in alike), sum(each.interval[1] for each in alike)),
        explained=judged.explained,
        findings=tuple(replace(each, summary=_sentence(each.summary)) for each in findings),
        seconds_needed=judged.seconds_needed and float(math.ceil(judged.seconds_needed)),
        is_blind=any(each.cause == "unseen" for each in findings),
        slowest_seen=judged.slowest_seen,
        limit=judged.limit,
        rss=(points[0][1].rss, points[-1][1].rss) if points else None,
        warm_up=judged.warm_up,
    )
    time = duration(observed.duration)
    sentences = (_headline(answer, findings, time), *_details(answer, alike, time))
    sentences += (*_heap_caveat(answer, observed), *_older_memory(observed))
    return replace(answer, sentences=sentences)


def growth_notes(answer: Answer) -> Iterator[Note]:
    """What grows outside the sites, for the leaks view. Its conclusion quotes these."""
    others = [each for each in answer.findings if each.site is None]
    for code, lead, is_bounded in (
        (UNEXPLAINED_GROWTH, "Outside these sites", False),
        (BOUNDED_GROWTH, "No leak, but outside these sites", True),
    ):
        said = [each.summary for each in others if (each.status == "no-leak") == is_bounded]
        if said:
            yield Note(code, f"{lead}: {' '.join(said)} See jfr-read --diagnose.")
    if answer.is_blind:
        yield Note(BLIND, "Memory grew where the recording could not see it.")


def _sentence(clause: str) -> str:
    return clause if clause.startswith("malloc") else clause[0].upper() + clause[1:]


def _headline(answer: Answer, findings: Sequence[GrowthFinding], time: str) -> str:
    if answer.status == "leak":
        word = leak_title(answer.conclusive)
        return f"{'Growth' if findings[0].cause == 'retention' else word}: {findings[0].summary}"
    if answer.status == "no-leak":
        return f"No leak in {time}" + (f": {findings[0].summary}" if findings else ".")
    if findings and findings[0].status == "undecided":
        return f"Undecided after {time}: {findings[0].summary}"
    return f"Undecided after {time}: nothing is known to leak, but a slow leak could hide."


def _details(answer: Answer, alike: Sequence[GrowthFinding], time: str) -> Iterator[str]:
    if answer.status == "leak":
        if (site := answer.findings[0].site) and site.caveat:
            yield site.caveat
        if growing := [each for each in alike if each.bytes_per_second]:
            yield _speed(answer, len(growing))
    elif answer.status == "undecided" and answer.findings and not alike:
        yield answer.findings[0].summary
    if answer.rss:
        yield _books(answer, *answer.rss, time)
    if answer.status == "leak" and answer.limit and answer.limit.seconds_left is not None:
        yield limit_sentence(answer.limit)
    if not alike and answer.slowest_seen < math.inf:
        yield f"A leak of over {rate(answer.slowest_seen)} would have shown."
    if not answer.conclusive and answer.findings and _awaits_collection(answer.findings[0]):
        yield "A collection might free it. To be sure, run jcmd PID GC.run while recording."
    elif answer.seconds_needed:
        yield f"Record for about {duration(answer.seconds_needed)} longer to be sure."


def _awaits_collection(finding: GrowthFinding) -> bool:
    reason = finding.site.reason if finding.site else finding.reason
    return reason in ("piles-up-without-collection", "awaits-unloading", "may-survive")


def _heap_caveat(answer: Answer, observed: Observed) -> Iterator[str]:
    is_warming = answer.status != "leak" and "java_heap" in dict(answer.warm_up)
    if is_warming and observed.snapshots and len(observed.snapshots.survivors) < 2:
        yield "No collection was measured, so a leak on the Java heap is not ruled out."


def _older_memory(observed: Observed) -> Iterator[str]:
    points = observed.snapshots_in_range
    if points and not observed.inspection:
        first, last = points[0][1], points[-1][1]
        older = min(each.mallocInUse + each.unexplained for each in (first, last))
        if older >= max(_LEAST_OLDER, last.rss / 4, last.rss - first.rss):
            yield (
                f"{size(older)} of native memory is older than the recording. To see what it is "
                "and who holds it, run recorder inspect."
            )


def _speed(answer: Answer, leaks: int) -> str:
    low, high = (size(each * 3600) for each in answer.interval)
    hourly = size(answer.bytes_per_second * 3600)
    spread = "" if low == high else f" (95%: {low} to {high})"
    kind = "resident" if answer.rss else "allocated"
    if answer.findings[0].cause == "java-heap":
        kind = "heap"
    subject = "That is" if leaks == 1 else f"With {plural(leaks - 1, 'slower leak')}, that is"
    return f"{subject} {hourly} of {kind} memory an hour{spread}."


def _books(answer: Answer, first: int, last: int, time: str) -> str:
    said = f"RSS went from {size(first)} to {size(last)} in {time}."
    if size(first) == size(last):
        said = f"RSS stayed at {size(last)} for {time}."
    if answer.findings and answer.findings[0].cause in ("children", "kernel"):
        said = f"That is outside this process. Its own {said}"
    if parts := [f"{size(gained)} for {_WARMING[part]}" for part, gained in answer.warm_up]:
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        said += f" Warm-up, which has its bounds, took {listed}."
    if answer.explained is not None and answer.is_blind:
        said += f" Of the other growth, {1 - answer.explained:.0%} has no known cause."
    return said
