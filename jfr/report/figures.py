"""The answer from the JVM's own figures, alone or beside the agent's."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jfr.format.text import printable
from jfr.model.answer import Answer, GrowthCause, GrowthFinding, GrowthStatus
from jfr.model.figures import NMT, Figure, JudgedFigure, JvmReadings, OldObjects
from jfr.model.frames import NamedFrame
from jfr.model.report import Note
from jfr.model.sites import Site
from jfr.report.titles import leak_title
from jfr.report.units import duration, formatter, plural, rate, signed, size
from jfr.stacks.frames import label

_GRAVITY: list[GrowthStatus] = ["no-leak", "undecided", "leak"]
_RECORD = "recorder diagnose --jvm PID names the line"
#: For each reason: its cause, why it may be no leak, and what to do.
_MEANINGS: dict[str, tuple[GrowthCause, str, str]] = {
    "heap": (
        "java-heap",
        "The whole heap was not collected twice in the second half, so this may be garbage.",
        "recorder inspect --jvm PID --heap-dump names the fields that hold it.",
    ),
    "direct_buffers": (
        "malloc",
        "The whole heap was not collected twice in the second half, and that may free them.",
        f"{_RECORD} that allocates them.",
    ),
    "threads": (
        "threads",
        "A pool that is filling looks the same.",
        f"{_RECORD} that starts them.",
    ),
    "classes": ("classes", "A warm-up looks the same.", f"{_RECORD} that defines them."),
    "tracked": ("jvm", "The JVM's warm-up can look the same for five minutes.", f"{_RECORD}."),
    "outside": ("unseen", "", f"That is more than the JVM has committed. {_RECORD}."),
    "resident": (
        "unseen",
        "It may be the Java heap, whose pages become resident only when they are first used.",
        f"{_RECORD}, or says that nothing leaks.",
    ),
}


def figure_findings(
    judged: Sequence[JudgedFigure], old: tuple[OldObjects, Site] | None
) -> list[GrowthFinding]:
    findings = list(map(_finding, judged))
    return [_with_old(e, *old) if old and e.cause == "java-heap" else e for e in findings]


def figures_answer(
    findings: Sequence[GrowthFinding],
    figures: Sequence[Figure],
    readings: JvmReadings,
    old: tuple[OldObjects, Site] | None,
    *,
    can_rule_out: bool,
) -> Answer:
    """From such a recording alone."""
    rss, time = next((e for e in figures if e.name == "rss"), None), duration(readings.seconds)
    status: GrowthStatus = (
        findings[0].status if findings else "no-leak" if can_rule_out else "undecided"
    )
    if findings:
        lead = "Leak" if status == "leak" else f"Undecided after {time}"
        sentences = [f"{lead}: {_clause(findings[0].summary)}"]
    elif can_rule_out:
        sentences = [f"No leak in {time}: neither RSS nor any of the JVM's figures keeps growing."]
    else:
        sentences = [f"Undecided after {time}: nothing that the recording has is known to leak."]
    if rss:
        sentences.append(f"RSS went from {size(rss.first)} to {size(rss.last)} in {time}.")
    if old and not any(each.cause == "java-heap" for each in findings):
        sentences += _of_old(*old)
    alike = [each for each in findings if each.status == status]
    return Answer(
        status=status,
        conclusive=status != "undecided",
        sentences=tuple(sentences),
        bytes_per_second=sum(each.bytes_per_second for each in alike),
        interval=(sum(e.interval[0] for e in alike), sum(e.interval[1] for e in alike)),
        explained=None,
        findings=tuple(findings),
        seconds_needed=None,
        is_blind=rss is None or any(each.cause == "unseen" for each in findings),
        slowest_seen=math.inf,
        limit=None,
        rss=(rss.first, rss.last) if rss else None,
        warm_up=(),
    )


def joined_answer(ours: Answer, theirs: Sequence[GrowthFinding]) -> Answer:
    """The agent sees native memory better, and the JDK the Java heap."""
    findings = list(ours.findings)
    for other in (each for each in theirs if each.cause != "unseen"):
        at = next((i for i, each in enumerate(findings) if each.cause == other.cause), None)
        if at is not None:
            findings[at] = _joined(findings[at], other)
        elif other.cause == "java-heap" or (other.status == "leak" and ours.rss is None):
            findings.append(other)
    findings.sort(key=lambda each: -_GRAVITY.index(each.status))
    answer = replace(ours, findings=tuple(findings))
    first, before = findings[:1], ours.findings[:1]
    if not first or (
        before and (first[0].summary, first[0].status) == (before[0].summary, before[0].status)
    ):
        return answer
    if _GRAVITY.index(first[0].status) < _GRAVITY.index(ours.status):
        return answer
    lead = first[0]
    word = leak_title(lead.conclusive) if lead.status == "leak" else "Undecided"
    books = [each for each in ours.sentences if each.startswith("RSS ")]
    return replace(
        answer,
        status=lead.status,
        conclusive=lead.conclusive,
        sentences=(f"{word}: {_clause(lead.summary)}", *books),
        bytes_per_second=lead.bytes_per_second,
        interval=lead.interval,
        seconds_needed=None if lead.conclusive else ours.seconds_needed,
    )


def blind_spots(readings: JvmReadings) -> Iterator[Note]:
    """What such a recording cannot tell."""
    series, old = readings.series, readings.old_objects
    said = [
        "This recording has no stacks of native memory, so it cannot name a line that leaks any."
    ]
    if "rss" not in series:
        said.append(
            "It has no RSS, which JDK 21 and later record, so native growth would not show."
        )
    if not any(name.startswith(NMT) for name in series):
        said.append("-XX:NativeMemoryTracking=summary adds the JVM's own parts, from JDK 20 on.")
    if "heap" not in series:
        said.append("It has no collection, so a leak on the Java heap is not ruled out.")
    elif not any(each.path and each.stack for each in old):
        said.append(
            "For a heap leak's line and holder, use settings=profile,path-to-gc-roots=true."
        )
    return (Note("not-our-recording", each) for each in said)


def figure_rows(figures: Sequence[Figure]) -> list[tuple[str, str, str, str]]:
    """Of the JVM's many small parts, only those that matter."""
    largest = max((each.last for each in figures if each.name.startswith(NMT)), default=0)
    return [
        (
            each.label,
            amount(each.last),
            signed(each.last - each.first, amount),
            "growing" * each.growing,
        )
        for each in figures
        if each.growing or not each.name.startswith(NMT) or each.last * 100 >= largest
        for amount in [formatter(each.unit)]
    ]


def figure_lines(figures: Sequence[Figure]) -> Iterator[str]:
    rows = figure_rows(figures)
    width = max((len(name) for name, *_ in rows), default=0)
    if rows:
        yield from ("", "By the JVM's own count: at the end, and the change")
    for name, last, change, trend in rows:
        yield f"  {printable(name):<{width}}  {last:>10}  {change:>10}  {trend}".rstrip()


def _clause(sentence: str) -> str:
    return (
        sentence[0].lower() + sentence[1:]
        if sentence.startswith(("The ", "Res", "Dir"))
        else sentence
    )


def _finding(judged: JudgedFigure) -> GrowthFinding:
    figure, status, reason = judged
    cause, doubt, remedy = _MEANINGS[reason]
    amount, is_bytes = formatter(figure.unit), figure.unit == "bytes"
    speed = rate(figure.per_second) if is_bytes else f"{figure.per_second * 60:,.0f} a minute"
    subject = {
        "heap": "The Java heap, after collections, grows",
        "direct_buffers": "Direct buffers grow",
        "threads": "The number of threads grows",
        "classes": "The number of loaded classes grows",
        "tracked": f"The JVM's memory for {figure.name.removeprefix(NMT)} grows",
    }.get(reason, "Resident memory grows")
    gained = figure.last - figure.first
    course = (
        f"By the JVM's own count, it went from {amount(figure.first)} to {amount(figure.last)}."
    )
    return GrowthFinding(
        cause=cause,
        status=status,
        conclusive=status == "leak",
        bytes=gained * is_bytes,
        resident_bytes=gained if figure.name == "rss" else None,
        bytes_per_second=figure.per_second * is_bytes,
        interval=figure.interval if is_bytes else (0.0, 0.0),
        place=None,
        related=(),
        stack=(),
        summary=printable(f"{subject} by {speed}."),
        evidence=(course,) if status == "leak" else (course, doubt),
        remedy=remedy,
        reason=f"jvm-{reason}".replace("_", "-"),
    )


def _of_old(old: OldObjects, site: Site) -> list[str]:
    where = f", allocated at {label(site.place)}" if site.place else ""
    said = [
        f"The old objects that pile up most are {old.class_name}{where}: "
        f"{plural(old.samples, 'sample')}."
    ]
    return [*said, f"They are held by {' → '.join(old.path)}."] if old.path else said


def _with_old(finding: GrowthFinding, old: OldObjects, site: Site) -> GrowthFinding:
    return replace(
        finding,
        summary=_at(finding.summary, site.place),
        place=site.place,
        stack=site.stack,
        site=site,
        evidence=(*finding.evidence, *_of_old(old, site)),
        remedy=f"Remove what {old.path[0]} no longer needs, or bound it."
        if old.path
        else finding.remedy,
    )


def _at(summary: str, place: NamedFrame | None) -> str:
    return f"{summary.removesuffix('.')}, most likely from {label(place)}." if place else summary


def _joined(ours: GrowthFinding, theirs: GrowthFinding) -> GrowthFinding:
    if ours.cause == "java-heap" and _GRAVITY.index(theirs.status) >= _GRAVITY.index(ours.status):
        return replace(theirs, resident_bytes=ours.resident_bytes)
    if theirs.place and not ours.place:
        return replace(
            ours,
            summary=_at(ours.summary, theirs.place),
            place=theirs.place,
            stack=theirs.stack,
            site=theirs.site,
            evidence=(*ours.evidence, *theirs.evidence[2:]),
        )
    return replace(ours, evidence=(*ours.evidence, theirs.summary))
