"""A function for each question that is asked of whole recordings. Each returns a `Report`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from jfr.api.analysis import Analysis
from jfr.combine.selection import select
from jfr.compat import Unpack
from jfr.errors import JfrError
from jfr.model.estimate import Estimate
from jfr.model.frames import Symbolizer
from jfr.model.libraries import KnownLibraries
from jfr.model.processes import RecordedProcess
from jfr.model.query import Query, QueryOptions
from jfr.model.report import Report, ViewName
from jfr.model.sums import add_classes
from jfr.read.recording import Sources, open_each
from jfr.replay.exit_scan import BlocksLeft
from jfr.replay.facts import Facts
from jfr.replay.identity import recording_event
from jfr.replay.kinds import MALLOC
from jfr.stacks.libraries import built_in
from jfr.stacks.naming import StackNamer
from jfr.stacks.ownership import OwnCode
from jfr.stacks.patterns import Patterns

_SymbolizerOf = Callable[[RecordedProcess], Symbolizer]


def diagnose(
    sources: Sources,
    *,
    symbolizer: _SymbolizerOf | None = None,
    own: str | Iterable[str] = (),
    libraries: KnownLibraries | None = None,
) -> Report:
    """Whether one process leaks, and why it grows, as the report's `answer`."""
    query = Query.of({"symbolizer": symbolizer, "own": own, "libraries": libraries})
    return analyze(sources, "diagnose", query)


def leaks(
    sources: Sources, *, base: Sources | None = None, **options: Unpack[QueryOptions]
) -> Report:
    """What was allocated while recording and not freed by its end, with a verdict for each site.

    `sources` is a recording, anything that `jfr.open` takes, or a list of those, such as rotated
    files. With `base`, each site also has its change from there.
    """
    return analyze(sources, "leaks", Query.of(options), base)


def allocs(
    sources: Sources, *, base: Sources | None = None, **options: Unpack[QueryOptions]
) -> Report:
    """Everything that was allocated, freed or not. The arguments are those of `leaks`."""
    return analyze(sources, "allocs", Query.of(options), base)


def peak(
    sources: Sources, *, base: Sources | None = None, **options: Unpack[QueryOptions]
) -> Report:
    """What was live when the most was. The arguments are those of `leaks`."""
    return analyze(sources, "peak", Query.of(options), base)


def profile(
    sources: Sources,
    kind: str = "cpu",
    *,
    base: Sources | None = None,
    **options: Unpack[QueryOptions],
) -> Report:
    """`cpu`, `wall`, `alloc`, `lock` or `live`; or any `EVENT` with a stack, or `EVENT:FIELD`.

    The sites' `bytes` are in the report's `unit`. The other arguments are those of `leaks`.
    """
    return analyze(sources, "allocs", Query.of({**options, "profile": kind}), base)


def explain_memory(
    sources: Sources,
    *,
    symbolizer: _SymbolizerOf | None = None,
    own: str | Iterable[str] = (),
    libraries: KnownLibraries | None = None,
) -> Report:
    """Where the resident bytes of one process went, as the report's `memory`, beside its leaks."""
    query = Query.of({"symbolizer": symbolizer, "own": own, "libraries": libraries})
    with open_each(sources) as recordings:
        report = analyze(recordings, "memory", query)
    is_of_others = report.answer and not any(each.recording_id for each in report.processes)
    if report.memory is None and not (report.figures or is_of_others):
        raise JfrError(
            f"{recordings[0].name} holds no snapshots of a process's memory; record them with "
            "'recorder attach --jvm PID'"
        )
    return report


def holders(
    sources: Sources,
    *,
    symbolizer: _SymbolizerOf | None = None,
    own: str | Iterable[str] = (),
    libraries: KnownLibraries | None = None,
) -> Report:
    """Who holds the memory of one process, as the report's `inspection`: the latest in the file."""
    query = Query.of({"symbolizer": symbolizer, "own": own, "libraries": libraries})
    with open_each(sources) as recordings:
        report = analyze(recordings, "holders", query)
    if report.inspection is None:
        raise JfrError(
            f"{recordings[0].name} holds no inspection; make one with 'recorder inspect --jvm PID'"
        )
    return report


def lost_blocks(
    sources: Sources,
    *,
    suppress: str | Iterable[str] = (),
    symbolizer: _SymbolizerOf | None = None,
    own: str | Iterable[str] = (),
) -> Report:
    """What the scan at a program's exit found, exactly: a site for each class of each stack.

    The gravest class comes first. Suppressed blocks have no site, and are a class of their own.
    """
    query = Query.of({"suppress": suppress, "own": own})
    left = BlocksLeft(Patterns(query.suppress))
    facts, namer = Facts(MALLOC.taken, MALLOC.given_back), StackNamer()
    with open_each(sources) as recordings:
        for chunk in (chunk for recording in recordings for chunk in recording.chunks()):
            facts.read(chunk, recording_event(chunk))
            namer.symbolizer = symbolizer(facts.process()) if symbolizer else None
            left.read(chunk, namer)
    if facts.settings.get("exitscan") != "true":
        raise JfrError(
            "the recording has no scan for lost blocks; make one with `recorder leak -o`"
        )
    every = left.sites()
    code = OwnCode(query.own, facts.process(), [site.stack for site in every], built_in())
    sites = tuple(
        replace(site, place=place.frame, library_frame=place.library_frame)
        for site in every
        if site.classes[0].kind != "suppressed"
        for place in [code.place(site.stack)]
    )
    return Report(
        view="leaks",
        sites=sites,
        total=Estimate.sum(site.estimate for site in sites),
        times=(facts.end,),
        processes=(facts.process(),),
        suppressed=Estimate.sum(s.estimate for s in every if s.classes[0].kind == "suppressed"),
        classes=add_classes(site.classes for site in every),
    )


def analyze(sources: Sources, view: ViewName, query: Query, base: Sources | None = None) -> Report:
    if base is not None:  # They are compared stack by stack.
        query = replace(query, keeps_bundles=False)
    report = _whole_report(sources, view, query)
    if base is not None:
        from jfr.combine.diff import diff

        report = diff(report, _whole_report(base, view, query))
    return select(report, query)


def _whole_report(sources: Sources, view: ViewName, query: Query) -> Report:
    analysis = Analysis.of(view, query)
    analysis.read(sources)
    return analysis.whole_report()
