"""A report as JSON. Fields may be added, and are never taken away."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame
from jfr.model.memory import PART_LABELS
from jfr.model.processes import RecordedProcess
from jfr.model.report import Report
from jfr.model.sites import BlockClass, Change, Site
from jfr.report.conclusion import conclusion
from jfr.stacks.frames import place_of

if TYPE_CHECKING:
    from jfr.model.answer import Answer, GrowthFinding
    from jfr.model.holders import Holder, Inspection
    from jfr.model.memory import ResidentMemory

_FINDING = ("part", "summary", "evidence", "remedy", "stack")
_HOLDER = (
    "kind state bytes bytes_low bytes_high resident_bytes count noun block_size owner path "
    "is_cleaned content"
)


def json_report(report: Report) -> str:
    """What `jfr-read --json` prints."""
    return "".join(json_text(report))


def json_text(report: Report) -> Iterator[str]:
    """One JSON object on one line, in pieces: a site at a time, so that memory stays small."""
    if report.view == "memory" and report.memory:
        yield f'{memory_json(report.memory)[:-1]}, "figures": {json.dumps(_figures(report))}}}\n'
        return
    if report.view == "memory" and report.answer:
        rss = report.answer.rss and report.answer.rss[1]
        parts = {name: rss * (name == "unexplained") for name in PART_LABELS} if rss else {}
        yield json.dumps(_answer(report.answer, report) | {"parts": parts}) + "\n"
        return
    if report.view == "diagnose" and report.answer:
        yield json.dumps(_answer(report.answer, report)) + "\n"
        return
    if report.view == "holders" and report.inspection:
        said = {"conclusion": " ".join(conclusion(report)), "notes": _notes(report)}
        yield json.dumps(_inspection(report.inspection) | said) + "\n"
        return
    yield json.dumps(_heading(report))[:-1] + ', "sites": ['
    # Sites share their frames. Equality would not do: it leaves out a frame's offset.
    texts: dict[int, str] = {}
    for index, site in enumerate(report.sites):
        texts.update(
            (id(frame), json.dumps(_frame(frame))) for frame in site.stack if id(frame) not in texts
        )
        fields = _site(site) | {"value": site.bytes} if report.profile else _site(site)
        stack = ", ".join(map(texts.__getitem__, map(id, site.stack)))
        yield f'{", " if index else ""}{json.dumps(fields)[:-1]}, "stack": [{stack}]}}'
    yield "]}\n"


def memory_json(memory: ResidentMemory) -> str:
    return json.dumps(
        {
            "rss": memory.rss,
            "parts": {part.name: part.bytes for part in memory.parts},
            "conclusion": memory.conclusion,
            "bytes_per_second": memory.bytes_per_second,
            "growing": {part.name: part.bytes_per_second for part in memory.parts if part.growing},
            "findings": [
                {name: getattr(finding, name) for name in _FINDING} for finding in memory.findings
            ],
            "limit": memory.limit and asdict(memory.limit),
            "swap": memory.swap,
            "threads": memory.threads,
            "mapping_count": memory.mapping_count,
            "mapping_limit": memory.mapping_limit,
            "reserved_bytes": memory.reserved_bytes,
            "malloc_handed_out": memory.malloc_handed_out,
            "malloc_before_recording": memory.malloc_before_recording,
            "direct_buffers": memory.direct_buffers and asdict(memory.direct_buffers),
            "mapped_buffers": memory.mapped_buffers and asdict(memory.mapped_buffers),
            "container": memory.container and asdict(memory.container),
            "folders": [asdict(folder) for folder in memory.folders],
            "history": {"seconds": memory.seconds, **{p.name: p.history for p in memory.parts}},
            "notes": memory.notes,
        }
    )


def _answer(answer: Answer, report: Report) -> dict[str, Any]:
    return {
        "status": answer.status,
        "conclusive": answer.conclusive,
        "conclusion": " ".join(conclusion(report)),
        **_rates(answer.bytes_per_second, answer.interval),
        "explained": answer.explained if answer.explained is None else round(answer.explained, 3),
        "blind": answer.is_blind,
        "seconds": round(report.duration, 6),
        "seconds_needed": answer.seconds_needed,
        "rss": answer.rss and answer.rss[1],
        "rss_at_start": answer.rss and answer.rss[0],
        "warm_up": dict(answer.warm_up),
        "limit": answer.limit and asdict(answer.limit),
        "findings": [_finding(each) for each in answer.findings],
        "inspection": report.inspection and _inspection(report.inspection),
        "figures": _figures(report),
        "notes": _notes(report),
        "processes": [_process(process) for process in report.processes],
    }


def _figures(report: Report) -> list[dict[str, Any]]:
    return [asdict(each) | {"unit": each.unit} for each in report.figures]


def _finding(finding: GrowthFinding) -> dict[str, Any]:
    library_frame = finding.place and finding.site and finding.site.library_frame
    return {
        "cause": finding.cause,
        "status": finding.status,
        "conclusive": finding.conclusive,
        "reason": finding.reason,
        "bytes": finding.bytes,
        "resident_bytes": finding.resident_bytes,
        **_rates(finding.bytes_per_second, finding.interval),
        "place": finding.place and _frame(finding.place),
        "library_frame": _frame(library_frame) if library_frame else None,
        "related": [_frame(frame) for frame in finding.related],
        "stack": [_frame(frame) for frame in finding.stack],
        "holder": _held_by(finding.site.holder) if finding.site and finding.site.holder else None,
        "summary": finding.summary,
        "evidence": finding.evidence,
        "remedy": finding.remedy,
    }


def _notes(report: Report) -> list[dict[str, str]]:
    return [{"code": note.code, "message": note.message} for note in report.notes]


def _inspection(found: Inspection) -> dict[str, Any]:
    parts = found.parts
    is_counted = parts and parts.directBufferCount >= 0
    return {
        "total_bytes": found.total_bytes,
        "malloc_bytes": found.malloc_bytes,
        "heap_bytes": found.heap_bytes,
        "classes_bytes": found.classes_bytes,
        "blocks": found.block_count,
        "allocator": found.allocator,
        "heap_dump": found.pause is not None,
        "pause_seconds": found.pause,
        "rss": parts and parts.rss,
        "direct_buffers": {"bytes": parts.directBuffers, "count": parts.directBufferCount}
        if parts and is_counted
        else None,
        "holders": [_holder(each) for each in found.holders],
        **{
            table: [asdict(row) for row in getattr(found, table)]
            for table in ("sizes", "types", "mappings", "threads")
        },
    }


def _held_by(holder: Holder) -> dict[str, Any]:
    return {"state": holder.state, "owner": holder.owner, "path": holder.path}


def _holder(holder: Holder) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in _HOLDER.split()} | {
        "place": holder.place and _frame(holder.place),
        "stack": [_frame(frame) for frame in holder.stack],
    }


def _rates(rate: float, interval: tuple[float, float]) -> dict[str, float]:
    names = ("bytes_per_second", "bytes_per_second_low", "bytes_per_second_high")
    return {name: round(each, 3) for name, each in zip(names, (rate, *interval), strict=True)}


def _heading(report: Report) -> dict[str, Any]:
    low, high = report.total.interval
    heading: dict[str, Any] = {
        "view": report.view,
        "total_bytes": report.total.bytes,
        "total_bytes_low": low,
        "total_bytes_high": high,
        "total_count": round(report.total.count),
        "total_samples": report.total.samples,
        "seconds": round(report.duration, 6),
        "conclusion": " ".join(conclusion(report)),
        "omitted_sites": report.omitted_sites,
        "omitted_bytes": report.omitted.bytes,
        "suppressed_bytes": report.suppressed.bytes,
        "notes": _notes(report),
        "processes": [_process(process) for process in report.processes],
    }
    if profile := report.profile:
        heading |= {"view": "profile", "profile": profile.name, "events": profile.events}
        heading |= {"unit": profile.unit, "total": report.total.bytes}
    if report.skipped:
        heading["skipped"] = [{"file": each.file, "reason": each.reason} for each in report.skipped]
    if report.peak_time is not None:
        heading["peak_seconds"] = round(report.peak_time, 6)
    return heading | _change(report.change) | _classes(report.classes)


def _process(process: RecordedProcess) -> dict[str, Any]:
    return {
        "host": process.host,
        "pid": process.pid,
        "command": process.command,
        "recording_id": process.recording_id,
        "start": process.start,
        "interval": process.interval,
        "labels": dict(process.labels),
    }


def _site(site: Site) -> dict[str, Any]:
    fields = {**_estimate(site.estimate), "kind": site.kind}
    if site.diagnosis:
        fields["verdict"] = site.diagnosis.verdict
        fields["bytes_per_second"] = round(site.diagnosis.bytes_per_second, 3)
        fields["bytes_per_second_low"] = round(site.bytes_per_second_low or 0.0, 3)
        fields["bytes_per_second_high"] = round(site.bytes_per_second_high or 0.0, 3)
        fields["conclusive"], fields["reason"] = site.conclusive, site.reason
        fields["seconds_needed"] = site.diagnosis.seconds_needed
        fields["evidence"] = site.diagnosis.evidence
    if site.resident_bytes is not None:
        fields["resident_bytes"] = site.resident_bytes
    if site.pinned_bytes is not None:
        fields["pinned_bytes"] = site.pinned_bytes
    if site.age is not None:
        fields["age_seconds"] = round(site.age, 6)
    if site.group is not None:
        fields["group"] = site.group
    if site.cause:
        fields["cause"], fields["remedy"] = site.cause.name, site.cause.remedy
    if site.diagnosis:
        holder = site.held_by and place_of(site.held_by)
        fields["held_by"] = holder and _frame(holder)
        fields["related"] = [_frame(frame) for frame in site.related]
    if site.holder:
        fields["holder"] = _held_by(site.holder)
    if site.details:
        fields["details"] = site.details
    if spread := site.spread:
        fields["processes"], fields["growing_in"] = spread.processes, spread.growing_in
        fields["worst_process"] = spread.worst
        if site.diagnosis:
            fields["growing_bytes"] = site.bytes_judged("growing")
    own = place_of(site)
    return fields | {
        **_change(site.change),
        **_classes(site.classes),
        "histogram": [
            {"size": each.size, "count": round(each.count), "bytes": each.bytes}
            for each in site.histogram
        ],
        "threads": [{"name": name, "bytes": nbytes} for name, nbytes in site.threads],
        "own_frame": site.stack.index(own) if own else None,
        "truncated": site.truncated,
        "place": own and _frame(own),
        "library_frame": site.library_frame and _frame(site.library_frame),
    }


def _estimate(estimate: Estimate) -> dict[str, Any]:
    low, high = estimate.interval
    return {
        "bytes": estimate.bytes,
        "bytes_low": low,
        "bytes_high": high,
        "count": round(estimate.count),
        "samples": estimate.samples,
    }


def _change(change: Change | None) -> dict[str, Any]:
    if change is None:
        return {}
    return {
        "base_bytes": change.base.bytes,
        "change_bytes": change.bytes,
        "change_bytes_low": change.bytes_low,
        "change_bytes_high": change.bytes_high,
        "significant": change.significant,
    }


def _classes(classes: tuple[BlockClass, ...]) -> dict[str, Any]:
    table = {each.kind: {"bytes": each.bytes, "blocks": each.blocks} for each in classes}
    return {"classes": table} if table else {}


def _frame(frame: NamedFrame) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "name": frame.name,
        "kind": frame.kind,
        "library": frame.library,
        "file": frame.file,
        "line": frame.line,
    }
    if frame.offset is not None:
        fields |= {"offset": frame.offset, "build_id": frame.build_id, "inlined": frame.inlined}
    return fields
