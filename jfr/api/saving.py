"""Writes a view as a recording for JMC, or for the readers of async-profiler's files."""

from __future__ import annotations

import io
from collections.abc import Sequence

from jfr.api.analysis import Analysis
from jfr.export.recordings import moment, unweighted_events, weighted_events
from jfr.model.query import Query, QueryForSamples
from jfr.model.report import Report, ViewName
from jfr.read.recording import Recording
from jfr.write.writer import Writer

# What JMC's pages show of a process. None of them has a stack.
_CONTEXT = (
    "jdk.ResidentSetSize",
    "jdk.JavaThreadStatistics",
    "jdk.ClassLoadingStatistics",
    "jdk.JVMInformation",
    "jdk.OSInformation",
)


def view_as_recording(
    recordings: Sequence[Recording], view: ViewName, query: Query, *, weighted: bool
) -> bytes:
    """The samples of every site that the view counts, listed or not, and its findings."""
    analysis = Analysis.of(view, QueryForSamples(**vars(query)))
    analysis.read(recordings)
    reports: list[Report] = analysis.reports_by_recording()
    file = io.BytesIO()
    with Writer(file, start=min(moment(each, 0) for each in reports)) as writer:
        if weighted and len(reports) == 1:
            for recording in recordings:
                for context in (e for chunk in recording.chunks() for e in chunk.events(*_CONTEXT)):
                    writer.write(context)
        for report in reports:
            for each in (weighted_events if weighted else unweighted_events)(report):
                writer.write(each)
    return file.getvalue()
