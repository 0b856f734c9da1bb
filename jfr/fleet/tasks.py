"""What a worker does: analyse the files of some processes, and add up their reports."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from jfr.api.analysis import Analysis
from jfr.combine.merge import ReportSum
from jfr.errors import JfrError
from jfr.fleet.files import opened
from jfr.fleet.keys import Condition, all_hold, group_name, values_of
from jfr.fleet.plan import Job, skipped
from jfr.model.query import Query
from jfr.model.report import Report, Skipped, ViewName
from jfr.read.recording import gathered


@dataclass(frozen=True)
class Question:
    """All that a worker needs to know. `group_key` is a key of processes, or None."""

    view: ViewName
    query: Query
    group_key: str | None = None
    where: tuple[Condition, ...] = ()
    base_where: tuple[Condition, ...] = ()


@dataclass
class Done:
    """The sums of the chosen processes and of those in the base. `keys` are all that were seen."""

    chosen: ReportSum = field(default_factory=ReportSum)
    base: ReportSum = field(default_factory=ReportSum)
    skipped: list[Skipped] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)

    def add(self, other: Done) -> None:
        self.chosen.add(other.chosen)
        self.base.add(other.base)
        self.skipped += other.skipped
        self.keys |= other.keys


def answer(question: Question, jobs: Sequence[Job]) -> Done:
    found = Done()
    for job in jobs:
        try:
            with ExitStack() as stack:
                recordings = gathered(stack.enter_context(opened(location)) for location in job)
                analysis = Analysis(question.view, **vars(question.query))
                analysis.read(recordings)
                reports = analysis.reports_by_recording()
        except (JfrError, OSError) as error:
            found.skipped += (skipped(location, error) for location in job)
        else:
            _add_reports(found, question, reports)
    return found


def _add_reports(found: Done, question: Question, reports: list[Report]) -> None:
    # A process that was recorded twice counts once, unless its labels put it in two places.
    together: dict[tuple[bool, str | None, Hashable], list[Report]] = {}
    for report in reports:
        [process] = report.processes
        found.keys.update(values_of(process))
        in_base = bool(question.base_where) and all_hold(question.base_where, process)
        base_keys = {each.key for each in question.base_where} if in_base else set()
        if all_hold([each for each in question.where if each.key not in base_keys], process):
            group = group_name(process, question.group_key) if question.group_key else None
            key = in_base, group, process.identity or id(report)
            together.setdefault(key, []).append(report)
    for (in_base, group, _), each in together.items():
        (found.base if in_base else found.chosen).add_process(each, group)
