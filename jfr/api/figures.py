"""Answers from the JDK's or async-profiler's recording of a process, alone or with the agent's."""

from __future__ import annotations

from dataclasses import replace

from jfr.errors import JfrError, UsageError
from jfr.judge import thresholds
from jfr.judge.figures import figures_of, judge_figures, piling_up
from jfr.model.estimate import Estimate
from jfr.model.figures import Figure, JvmReadings, OldObjects
from jfr.model.query import Query
from jfr.model.report import Report, ViewName
from jfr.model.sites import Site
from jfr.replay.jvm_readings import JvmReader
from jfr.report.figures import blind_spots, figure_findings, figures_answer, joined_answer
from jfr.stacks.libraries import built_in
from jfr.stacks.ownership import OwnCode


def with_figures(ours: Report | None, reader: JvmReader, view: ViewName, query: Query) -> Report:
    readings = reader.readings()
    _require_one_process(ours, reader, view)
    if not readings.series and not readings.old_objects:
        if ours or view == "memory":
            return ours or Report(view, (), Estimate())
        raise JfrError(
            f"{reader.name} holds no native allocations, and no snapshots of memory; record them "
            "with 'recorder attach --jvm PID'"
        )
    figures, old = figures_of(readings), _old_objects(readings, reader, query)
    findings = figure_findings(judge_figures(figures, readings), old)
    if ours:
        answer = ours.answer and joined_answer(ours.answer, findings)
        return replace(ours, answer=answer, figures=tuple(figures))
    can_rule_out = _is_level(figures, readings)
    return Report(
        view,
        (),
        Estimate(),
        times=(readings.seconds,),
        processes=(reader.facts.process(),),
        notes=tuple(blind_spots(readings)),
        answer=figures_answer(findings, figures, readings, old, can_rule_out=can_rule_out),
        figures=tuple(figures),
    )


def _require_one_process(ours: Report | None, reader: JvmReader, view: ViewName) -> None:
    pids, overlaps = set(reader.pids), True
    if ours and (process := ours.processes[0]).recording_id:
        pids.update([process.pid] if process.pid else [])
        start = process.start or 0
        overlaps = reader.span[0] <= start + ours.duration and start <= reader.span[1]
    if len(pids) > 1 or not overlaps:
        raise UsageError(
            f"the files are of other processes or times, and the {view} view explains one: name "
            "one file, or the files that recorded one process at the same time"
        )


def _old_objects(
    readings: JvmReadings, reader: JvmReader, query: Query
) -> tuple[OldObjects, Site] | None:
    old = piling_up(readings)
    if old is None:
        return None
    stacks = [each.stack for each in readings.old_objects]
    code = OwnCode(query.own, reader.facts.process(), stacks, query.libraries or built_in())
    place = code.place(old.stack)
    return old, Site(old.stack, Estimate(), "java-heap", place=place.frame)


def _is_level(figures: list[Figure], readings: JvmReadings) -> bool:
    """A leak could hide in a heap that is resident already, or in the swings of RSS."""
    named = {each.name: each for each in figures}
    if readings.seconds < thresholds.LEAST_SECONDS or not named.keys() >= {"rss", "heap"}:
        return False
    fewest = min(len(readings.series[name]) for name in ("rss", "heap"))
    fastest = max(named[name].interval[1] for name in ("rss", "heap"))
    return fewest >= 2 * thresholds.LEAST_GAINS and fastest <= thresholds.SLOWEST_TO_RULE_OUT
