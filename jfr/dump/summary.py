"""The summary, as text and as JSON."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence

from jfr.format.text import printable
from jfr.format.times import Instant, iso_instant
from jfr.read.summary import Summary
from jfr.report import units

_COMMAND_WIDTH = 70


def summary_json(summary: Summary) -> str:
    return json.dumps(
        {
            "chunks": summary.chunks,
            "events": summary.events,
            "dropped": summary.dropped,
            "complete": summary.complete,
            "bytes": summary.size,
            "formats": summary.versions,
            "start": iso_instant(Instant.from_nanos(summary.start_nanos)),
            "seconds": _seconds(summary),
            "commands": summary.commands,
            "notices": summary.notices,
            "warnings": [str(each) for each in summary.warnings],
        }
    )


def summary_text(summary: Summary, files: Sequence[str]) -> str:
    start = Instant.from_nanos(summary.start_nanos)
    total = sum(summary.events.values())
    lines = [
        f"Recorded  {start:%Y-%m-%d %H:%M:%S} UTC, for {units.duration(_seconds(summary))}",
        f"Holds     {units.plural(total, 'event')} in {units.plural(summary.chunks, 'chunk')}, "
        f"{units.size(summary.size)}, format {' and '.join(summary.versions)}",
        f"State     {_state(summary)}",
    ]
    if summary.commands:
        first, *others = summary.commands
        shown = first if len(first) <= _COMMAND_WIDTH else f"{first[:30]} ... {first[-35:]}"
        lines.insert(
            0, f"Program   {printable(shown)}" + f" and {len(others):,} more" * bool(others)
        )
    if summary.dropped:
        lines.append(f"Dropped   {units.plural(summary.dropped, 'sample')}: buffers were full")
    lines += [f"Notice    {printable(notice)}" for notice in summary.notices]
    if summary.events:
        lines += ["", f"{'Events':>13}  {'Size':>9}  Type"]
    for name, count in summary.events.items():
        lines.append(f"{count:>13,}  {units.size(summary.event_bytes[name]):>9}  {printable(name)}")
    if "profiler.Malloc" in summary.events and "-" not in files:
        lines += ["", f"Next: jfr-read {printable(shlex.join(files))} --leaks"]
    return "\n".join(lines)


def _seconds(summary: Summary) -> float:
    return (summary.end_nanos - summary.start_nanos) / 1e9


def _state(summary: Summary) -> str:
    if any(not each.unflushed for each in summary.warnings):
        return "damaged; --repair OUT writes what is whole"
    if not summary.complete:
        return "unfinished: still being written, or its process was killed"
    return "complete"
