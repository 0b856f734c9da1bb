"""A view as a recording, so that another tool's flame graph shows what the report does."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from jfr.events import NATIVE_MEMORY
from jfr.events.allocation import EstimatedSize, Malloc, Weight
from jfr.export.stacks import NO_STACK
from jfr.format.declare import Address, Bytes, Label, Percentage, event
from jfr.format.stacks import StackTrace, Thread
from jfr.format.times import Instant
from jfr.model.answer import Answer
from jfr.model.report import Report
from jfr.model.sites import Sample, Site
from jfr.report.titles import TITLES
from jfr.stacks.frames import label

_ANSWER = (*NATIVE_MEMORY, "Answer")
_Growth = Annotated[Bytes, Label("Growth a Second")]


@event("profiler.View", category=_ANSWER)
@dataclass(frozen=True)
class ViewEvent:
    """Says that this recording holds only what one view of another counts."""

    startTime: datetime
    view: str
    title: str
    totalSize: Bytes


@event("profiler.Diagnosis", category=_ANSWER)
@dataclass(frozen=True)
class DiagnosisEvent:
    startTime: datetime
    status: str
    conclusion: str
    growth: _Growth
    explained: Percentage


@event("profiler.Finding", category=_ANSWER)
@dataclass(frozen=True)
class FindingEvent:
    """It has no stack, which a flame graph would count as one more sample."""

    startTime: datetime
    rank: int
    status: str
    cause: str
    place: str | None
    size: Bytes
    growth: _Growth
    summary: str
    remedy: str


@event("profiler.Resource", label="Other Resource", category=NATIVE_MEMORY)
@dataclass(frozen=True)
class ResourceEvent:
    """A mapping, pooled buffer, thread, class or child process."""

    startTime: datetime
    eventThread: Thread | None
    stackTrace: StackTrace | None
    kind: str
    address: Address
    size: Bytes
    weight: Weight
    estimatedSize: EstimatedSize


def weighted_events(report: Report) -> Iterator[object]:
    """Each sample as it was recorded, and then the answer."""
    for site, stack, sample, time in _samples(report):
        fields = sample.key, sample.size, sample.weight, sample.bytes
        if site.kind == "malloc":
            yield Malloc(time, sample.thread, stack, *fields)  # type: ignore[arg-type]
        else:
            yield ResourceEvent(time, sample.thread, stack, site.kind, *fields)
    yield from _about(report)


def unweighted_events(report: Report) -> Iterator[object]:
    """Each sample as one block of all the bytes that it stands for, whatever its kind.

    The addresses only count up: two kinds may share one, and `--allocs` has each many times.
    """
    for number, (_, stack, sample, time) in enumerate(_samples(report), 1):
        yield Malloc(time, sample.thread, stack, number, sample.bytes, 1, sample.bytes)  # type: ignore[arg-type]
    yield from _about(report)


def _samples(report: Report) -> Iterator[tuple[Site, StackTrace, Sample, datetime]]:
    for site in report.sites:
        stack = StackTrace(site.stack or (NO_STACK,), site.truncated)
        for sample in site.kept_samples:
            yield site, stack, sample, moment(report, sample.seconds)


def moment(report: Report, seconds: float) -> Instant:
    return Instant.from_nanos(round(((report.processes[0].start or 0) + seconds) * 1e6) * 1000)


def _about(report: Report) -> Iterator[object]:
    end = moment(report, report.begin + report.duration)
    yield ViewEvent(end, report.view, TITLES[report.view], report.total_bytes)
    if report.answer:
        yield from _answer(report.answer, end)


def _answer(answer: Answer, time: datetime) -> Iterator[object]:
    explained = math.nan if answer.explained is None else answer.explained
    rate = round(answer.bytes_per_second)
    yield DiagnosisEvent(time, answer.status, answer.conclusion, rate, explained)
    for rank, each in enumerate(answer.findings, 1):
        place = label(each.place) if each.place else None
        figures = each.bytes, round(each.bytes_per_second)
        yield FindingEvent(
            time, rank, each.status, each.cause, place, *figures, each.summary, each.remedy
        )
