"""The views of recorded allocations: `leaks`, `allocs` and `peak`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from jfr.analysis.analysis import Analysis
from jfr.analysis.context import recording_event
from jfr.analysis.diff import diff
from jfr.analysis.model import Report, View
from jfr.analysis.order import OrderedChunk
from jfr.analysis.query import Query
from jfr.analysis.selection import select
from jfr.errors import UsageError
from jfr.read.recording import Recording, open_each


def leaks(sources: Any, *, base: Any = None, **options: Any) -> Report:
    """What was allocated while recording and not freed by its end, with a verdict for each site.

    `sources` is a recording, anything that `jfr.open` takes, or a list of those, such as rotated
    files. With `base`, each site also has its change from there. `options` are those of `Query`.
    """
    return analyze(sources, "leaks", Query(**options), base)


def allocs(sources: Any, *, base: Any = None, **options: Any) -> Report:
    """Everything that was allocated, freed or not. The arguments are those of `leaks`."""
    return analyze(sources, "allocs", Query(**options), base)


def peak(sources: Any, *, base: Any = None, **options: Any) -> Report:
    """What was live when the most was. The arguments are those of `leaks`."""
    return analyze(sources, "peak", Query(**options), base)


def analyze(sources: Any, view: View, query: Query, base: Any = None) -> Report:
    report = _whole_report(sources, view, query)
    if base is not None:
        report = diff(report, _whole_report(base, view, query))
    return select(report, query)


def process_reports(sources: Any, view: View, query: Query) -> Iterator[Report]:
    """A report with every site, for each recording in `sources`. Its files are read in order."""
    with open_each(sources) as recordings:
        if not recordings:
            raise UsageError("no recording was given")
        if len(recordings) > 1:
            recordings.sort(key=_reading_order)
        analyses: dict[Hashable, Analysis] = {}
        for recording in recordings:
            identity: Hashable = None
            for chunk in recording.chunks():
                ordered = OrderedChunk(chunk)
                ours = recording_event(chunk)
                # Other producers' files do not say which of them belong together.
                identity = ours.id if ours else identity or chunk.clock.start_nanos
                if identity not in analyses:
                    analyses[identity] = Analysis(recording.name, view, query)
                analyses[identity].read(ordered, ours)
        for identity in list(analyses):
            yield analyses.pop(identity).report()


def _whole_report(sources: Any, view: View, query: Query) -> Report:
    first, *others = process_reports(sources, view, query)
    if not others:
        return first
    from jfr.analysis.merge import merge_reports

    return merge_reports([first, *others])


def _reading_order(recording: Recording) -> tuple[int, int]:
    """Oldest first. Of two copies of a file that was still growing, the longer comes first."""
    for chunk in recording.chunks():
        return chunk.clock.start_nanos, -chunk.header.size
    return 0, 0
