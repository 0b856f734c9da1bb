"""The whole of a fleet's report: check the files, analyse each process, merge, compare."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from jfr.combine.compare import compare
from jfr.combine.selection import select
from jfr.compat import Unpack
from jfr.errors import JfrError, UsageError
from jfr.fleet.cluster import cluster_workers
from jfr.fleet.files import Location, expand
from jfr.fleet.keys import Condition, check_known, full_key
from jfr.fleet.plan import Checked, check_files, into_jobs
from jfr.fleet.tasks import Done, Question, answer
from jfr.fleet.workers import Workers, local_workers
from jfr.model.query import GROUPINGS, Query, QueryOptions
from jfr.model.report import Report, Skipped, ViewName
from jfr.report.combined import skipped_files

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_Item = TypeVar("_Item")

# Tasks are divided by the amount of work alone, and added in order. So the result is the same, to
# the last bit of each float, however many workers there are and wherever they run.
_FEWEST_TASKS = 64
_LARGEST_TASK = 16
_SHARE_OF_CHECKING = 0.2
_PROGRESS_STEPS = 1000


def analyze_fleet(
    sources: Paths,
    view: ViewName = "leaks",
    *,
    where: str | Iterable[str] = (),
    base: Paths = (),
    base_where: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    **options: Unpack[QueryOptions],
) -> Report:
    """One report from the files, folders, globs and URLs of many processes.

    `group_by` may also be host, pid, start, process, or a label. `where` chooses processes by
    conditions such as `host=web-*`. To compare, give other files as `base`, or set some of these
    processes apart by `base_where`. `options` are those of `jfr.leaks`. A file that cannot be
    used is left out, and listed in the report's `skipped`.
    """
    if view not in ("leaks", "allocs", "peak"):
        raise UsageError(f"there is no view {view!r}; use leaks, allocs or peak")
    if scheduler and jobs:
        raise UsageError("--jobs is for this machine's cores; leave it out with --scheduler")
    group_by = options.get("group_by", "stack")
    group_key = None if group_by in GROUPINGS else full_key(group_by)
    query = Query.of({**options, "group_by": "stack" if group_key else group_by})
    conditions = (tuple(map(Condition.parse, _listed(each))) for each in (where, base_where))
    question = Question(view, query, group_key, *conditions)
    base_files = expand(_listed(base))
    if base_files and question.base_where:
        raise UsageError("the base is either files or a condition; give --diff only one kind")
    files = expand(_listed(sources))
    if not files:
        raise UsageError("no recording was given")
    if scheduler:
        files, base_files = ([f.for_cluster() for f in each] for each in (files, base_files))
    count = len(files) + len(base_files)
    with cluster_workers(scheduler) if scheduler else local_workers(jobs, count) as workers:
        advance = _Progress(count, on_progress).advance
        found = _ask(workers, question, files, advance)
        if base_files:
            before = _ask(workers, question, base_files, advance)
            found.add(replace(before, chosen=before.base, base=before.chosen))
    return select(_report(found, question, bool(base_files or question.base_where)), query)


def _ask(
    workers: Workers, question: Question, files: list[Location], advance: Callable[[float], None]
) -> Done:
    found, sound = Done(), []
    for results in workers.map(check_files, _tasks(files)):
        found.skipped += (each for each in results if isinstance(each, Skipped))
        sound += [each for each in results if isinstance(each, Checked)]
        advance(len(results) * _SHARE_OF_CHECKING)
    tasks = _tasks(into_jobs(sound))
    for task, part in zip(tasks, workers.map(partial(answer, question), tasks), strict=True):
        found.add(part)
        advance(sum(map(len, task)) * (1 - _SHARE_OF_CHECKING))
    return found


def _tasks(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    size = max(min(len(items) // _FEWEST_TASKS, _LARGEST_TASK), 1)
    return [items[start : start + size] for start in range(0, len(items), size)]


def _report(found: Done, question: Question, has_base: bool) -> Report:
    _check_answer(found, question, has_base)
    if has_base:
        # Groups of processes are compared name by name, and each has its own size.
        report = compare(found.chosen, found.base, scale=question.group_key is None)
    else:
        report = found.chosen.report()
    notes = report.notes
    if skipped := tuple(sorted(set(found.skipped))):
        notes = (skipped_files(skipped), *notes)
    group_by = question.group_key or report.group_by
    return replace(report, notes=notes, skipped=skipped, group_by=group_by)


def _check_answer(found: Done, question: Question, has_base: bool) -> None:
    if found.keys:
        if question.group_key:
            check_known(question.group_key, found.keys, ", ".join(GROUPINGS))
        for condition in (*question.where, *question.base_where):
            check_known(condition.key, found.keys)
    lacks_base = has_base and not found.base.process_count
    if found.chosen.process_count and not lacks_base:
        return
    conditions = (question.base_where if lacks_base else ()) or question.where
    if found.keys and conditions:
        raise JfrError(f"no process has {' and '.join(map(str, conditions))}")
    if not found.skipped:
        raise JfrError("every process is in the base, so there is nothing to compare it with")
    first, others = found.skipped[0], len(found.skipped) - 1
    more = f" (and {others:,} more)" if others else ""
    raise JfrError(f"no usable recording is left: {first.file}: {first.reason}{more}")


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, (str, os.PathLike)) else list(given)


class _Progress:
    def __init__(self, files: int, report: Callable[[int, int], None] | None) -> None:
        self._files, self._report, self._done = files, report, 0.0

    def advance(self, files: float) -> None:
        self._done += files
        if self._report:
            self._report(round(self._done / self._files * _PROGRESS_STEPS), _PROGRESS_STEPS)
