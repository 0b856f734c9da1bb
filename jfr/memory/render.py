"""The memory report as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from jfr.analysis import units
from jfr.format.text import printable
from jfr.memory.model import Finding, Limit, MemoryReport, Part
from jfr.report.wrapping import wrap

_WIDTH = 100
_BARS = "▁▂▃▄▅▆▇█"
_SPARK_LENGTH = 16

PART_COLUMNS = ("Part", "Resident", "Share", "Change", "Growing by", "Over time")


def memory_json(report: MemoryReport) -> str:
    return json.dumps(
        {
            "rss": report.rss,
            "parts": {part.name: part.bytes for part in report.parts},
            "conclusion": report.conclusion,
            "bytes_per_second": report.bytes_per_second,
            "growing": {part.name: part.bytes_per_second for part in report.parts if part.growing},
            "findings": [asdict(finding) for finding in report.findings],
            "limit": report.limit and asdict(report.limit),
            "swap": report.swap,
            "threads": report.threads,
            "mapping_count": report.mapping_count,
            "mapping_limit": report.mapping_limit,
            "reserved_bytes": report.reserved_bytes,
            "malloc_handed_out": report.malloc_handed_out,
            "malloc_before_recording": report.malloc_before_recording,
            "folders": [asdict(folder) for folder in report.folders],
            "history": {"seconds": report.seconds, **{p.name: p.history for p in report.parts}},
            "notes": report.notes,
        }
    )


def memory_text(report: MemoryReport, *, unicode: bool = True) -> str:
    lines = [*_wrapped(report.conclusion)]
    if report.limit:
        lines += _wrapped(limit_sentence(report.limit))
    lines += ["", *_table(report, unicode), ""]
    threads = units.plural(report.threads, "thread")
    lines.append(f"{threads}, {units.plural(report.mapping_count, 'mapping')}.")
    if report.malloc_before_recording is not None:
        older = units.size(report.malloc_before_recording)
        lines += _wrapped(
            f"malloc has handed out {units.size(report.malloc_handed_out or 0)}, touched or not. "
            f"About {older} of that is from before the recording, and has no stack."
        )
    for finding in report.findings:
        lines += ["", *_finding(finding)]
    if report.notes:
        lines += ["", *(line for note in report.notes for line in _wrapped(f"Note: {note}"))]
    return "\n".join(lines)


def limit_sentence(limit: Limit) -> str:
    whose = "container's limit" if limit.of_container else "machine's memory"
    named = f"the {whose} of {units.size(limit.bytes)}"
    if limit.seconds_left is None:
        return f"It is not on its way to {named}."
    return f"At this rate it reaches {named} in {units.duration(limit.seconds_left)}."


def part_cells(part: Part, report: MemoryReport) -> tuple[str, ...]:
    """A row under PART_COLUMNS."""
    gained = part.bytes - part.history[0]
    return (
        part.label,
        units.size(part.bytes),
        f"{part.bytes / max(report.rss, 1):.1%}",
        f"{'+' if gained > 0 else ''}{units.size(gained)}" if gained else "",
        units.rate(part.bytes_per_second) if part.growing else "",
        _sparkline(report.seconds, part.history, least_range=report.rss / 50),
    )


def _table(report: MemoryReport, unicode: bool) -> Iterator[str]:
    rows = [PART_COLUMNS, *(part_cells(part, report) for part in report.parts)]
    rows.append(("RSS", units.size(report.rss), "", "", "", ""))
    for name, *figures, spark in rows:
        cells = "".join(f"{figure:>12}" for figure in figures)
        yield f"  {name:<18}{cells}  {spark if unicode else ''}".rstrip()


def _sparkline(seconds: Sequence[float], sizes: Sequence[int], least_range: float) -> str:
    low, span = min(sizes), seconds[-1] - seconds[0]
    scale = (len(_BARS) - 1) / max(max(sizes) - low, least_range, 1)
    moments = (seconds[0] + span * k / (_SPARK_LENGTH - 1) for k in range(_SPARK_LENGTH))
    nearest = (min(range(len(sizes)), key=lambda i: abs(seconds[i] - at)) for at in moments)
    return "".join(_BARS[round((sizes[i] - low) * scale)] for i in nearest)


def _finding(finding: Finding) -> Iterator[str]:
    yield from _wrapped(finding.summary)
    for index, sentence in enumerate(finding.evidence):
        yield from _wrapped(sentence, "  ")
        if index == 0:
            yield from (f"      {printable(frame)}" for frame in finding.stack)
    yield from _wrapped(f"What to do: {finding.remedy}", "  ")


def _wrapped(text: str, indent: str = "") -> list[str]:
    return wrap(text, _WIDTH, indent)
