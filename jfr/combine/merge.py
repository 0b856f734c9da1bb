"""Adds up the reports of several processes, in memory that follows only the distinct sites."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from jfr.combine.merge_notes import NoteSum
from jfr.combine.merge_sites import SiteSum
from jfr.combine.merge_time import Axis
from jfr.combine.selection import in_order
from jfr.errors import JfrError
from jfr.model.estimate import Estimate
from jfr.model.processes import RecordedProcess
from jfr.model.report import Report
from jfr.model.sites import BlockClass
from jfr.model.sums import add_classes


def merge_reports(reports: Iterable[Report]) -> Report:
    """One report for all. Timelines are laid over each other from each recording's start."""
    by_process: dict[Hashable, list[Report]] = {}
    for report in reports:
        by_process.setdefault(report.processes[0].identity or id(report), []).append(report)
    every = list(by_process.values())
    if len(every) == len(every[0]) == 1:
        return every[0][0]
    total = ReportSum()
    for each in every:
        total.add_process(each)
    return total.report()


class ReportSum:
    """A sum of reports, to which other sums can be added. It can be pickled."""

    def __init__(self) -> None:
        self.process_count = 0
        self._first: Report | None = None
        self._only: Report | None = None
        self._sites: dict[Hashable, SiteSum] = {}
        self._axis = Axis()
        self._total = self._suppressed = Estimate()
        self._classes: tuple[BlockClass, ...] = ()
        self._notes = NoteSum()
        self._processes: list[RecordedProcess] = []
        self._libraries: set[Hashable] = set()

    def add_process(self, reports: Sequence[Report], group: str | None = None) -> None:
        """Add the recordings of one process. With `group`, its sites become one of that name."""
        is_only = not self.process_count and len(reports) == 1 and group is None
        self._only = reports[0] if is_only else None
        own: dict[Hashable, SiteSum] = {}
        name = reports[0].processes[0].name
        for report in reports:
            # The joined answer is about one process. Its notes speak for it in a sum.
            bare = replace(report, sites=(), released=(), unlisted=(), answer=None)
            self._first = self._first or bare
            _require_one_unit(self._first, bare)
            axis = Axis.of(report)
            self._axis = max(self._axis, axis)
            resample = axis.resampler(report.times)
            for site in (*report.sites, *report.released):
                part = SiteSum(site, name, resample(site.timeline), group)
                _add_site(own, site.key if group is None else (site.kind, group), part)
            self._total += report.total
            self._suppressed += report.suppressed
            self._classes = add_classes([self._classes, report.classes])
            self._add_processes(report.processes)
        for key, part in own.items():
            part.count_as_one_process()
            _add_site(self._sites, key, part)
        self._notes.add(NoteSum.of(name, [note for each in reports for note in each.notes]))
        self.process_count += 1

    def add(self, other: ReportSum) -> None:
        """Add a sum of other processes, which must not be used afterwards."""
        if other.process_count:
            self._only = None if self.process_count else other._only
        self._first = self._first or other._first
        if self._first and other._first:
            _require_one_unit(self._first, other._first)
        for key, part in other._sites.items():
            _add_site(self._sites, key, part)
        self._axis = max(self._axis, other._axis)
        self._total += other._total
        self._suppressed += other._suppressed
        self._classes = add_classes([self._classes, other._classes])
        self._notes.add(other._notes)
        self._add_processes(other._processes)
        self.process_count += other.process_count

    def report(self) -> Report:
        """A single recording's report stays as it is, with its own steps and its peak's time."""
        if self._only:
            return self._only
        if self._first is None:
            raise ValueError("no report was added")
        sites = [each.site(self._axis) for each in self._sites.values()]
        return replace(
            self._first,
            sites=in_order((site for site in sites if site.bytes), self._first.order_by),
            released=tuple(site for site in sites if not site.bytes),
            total=self._total,
            suppressed=self._suppressed,
            classes=self._classes,
            times=self._axis.times,
            processes=tuple(self._processes),
            notes=self._notes.notes(self.process_count),
            peak_time=None,
        )

    def _add_processes(self, processes: Iterable[RecordedProcess]) -> None:
        # A fleet shares its libraries, so only the first process to have one keeps it.
        for process in processes:
            keyed = {each.build_id or each.path: each for each in process.libraries}
            new = tuple(each for key, each in keyed.items() if key not in self._libraries)
            self._libraries.update(keyed)
            self._processes.append(replace(process, libraries=new))


def _require_one_unit(one: Report, other: Report) -> None:
    if one.unit != other.unit:
        raise JfrError(
            f"some recordings count {one.unit}, and others {other.unit}; read them apart"
        )


def _add_site(sums: dict[Hashable, SiteSum], key: Hashable, part: SiteSum) -> None:
    if (known := sums.setdefault(key, part)) is not part:
        known.add(part)
