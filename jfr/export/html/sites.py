"""The sites of the page. Frames, functions and sentences are listed once, and used by index."""

from __future__ import annotations

from typing import Any

import numpy as np

from jfr.export.numbering import Numbering
from jfr.export.stacks import (
    NO_STACK,
    TRUNCATED,
    drawn_stack,
    location,
    named_frames,
    site_label,
    sites_with_rest,
)
from jfr.format.text import printable
from jfr.model.frames import NamedFrame
from jfr.model.members import Members
from jfr.model.report import Report
from jfr.model.sites import Site, Timeline
from jfr.report.conclusion import stack_count, untouched_label
from jfr.report.sites import story
from jfr.stacks.frames import allocating_frame, label, place_of

_MOST_THREADS = 8
_SHAPE_LEVELS = 25


def site_tables(report: Report) -> dict[str, Any]:
    frames: Numbering[NamedFrame] = Numbering()
    sentences: Numbering[str] = Numbering()
    functions: Numbering[tuple[str, str, str | None]] = Numbering()
    recorded: Numbering[tuple[int, ...]] = Numbering()
    known: dict[int, list[int]] = {}
    sites = []
    for site in sites_with_rest(report):
        sites.append(_site(site, frames, sentences))
        if members := site.members:
            named = members.recorded.frames
            if id(named) not in known:
                known[id(named)] = [
                    recorded[tuple(frames[f] for f in named_frames(e))] for e in named
                ]
            sites[-1]["members"] = _members(members, known[id(named)], recorded, frames)
    if report.unlisted:
        sites[-1]["standsFor"] = stack_count(report.unlisted)
    powers = {power for site in sites for power, _, _ in site["histogram"]} or {0}
    return {
        "sites": sites,
        "recorded": list(recorded),
        "powers": [min(powers), max(powers)],
        "sentences": [printable(sentence) for sentence in sentences],
        "frames": [
            {
                "function": functions[frame.name, frame.kind, frame.library],
                "location": printable(location(frame)),
                "inlined": frame.inlined,
                "line": frame.line,
            }
            for frame in frames
        ],
        "functions": [
            {"name": printable(name), "kind": kind, "library": library and printable(library)}
            for name, kind, library in functions
        ],
    }


def _site(site: Site, frames: Numbering[NamedFrame], sentences: Numbering[str]) -> dict[str, Any]:
    own = place_of(site)
    low, high = site.estimate.interval
    cause, change, spread = site.cause, site.change, site.spread
    is_many = site.group is not None or site.stacks > 1
    return {
        "label": sentences[site_label(site, own)],
        "standsFor": site.stacks,
        "via": sentences[_via(site, own)],
        "stack": [frames[frame] for frame in drawn_stack(site)],
        "example": [frames[frame] for frame in site.stack] if is_many else None,
        "own": own and frames[own],
        "bytes": site.bytes,
        "low": low,
        "high": high,
        "count": site.count,
        "samples": site.samples,
        "verdict": site.verdict,
        "resident": site.resident_bytes,
        "lost": site.lost_bytes if site.classes else None,
        "spread": spread and {"processes": spread.processes, "growing": spread.growing_in},
        "rate": site.bytes_per_second,
        "touched": site.touched if untouched_label(site) else None,
        "age": site.age and round(site.age, 3),
        "change": change
        and {
            "bytes": change.bytes,
            "low": change.bytes_low,
            "high": change.bytes_high,
            "significant": change.significant,
        },
        "sentences": [sentences[sentence] for sentence in story(site)],
        "cause": cause and [sentences[cause.name], sentences[cause.remedy]],
        "histogram": [
            (entry.size.bit_length() - 1, round(entry.count), entry.bytes)
            for entry in site.histogram
        ],
        "threads": [(printable(name), held) for name, held in site.threads[:_MOST_THREADS]],
        **_series(site.timeline),
    }


def _members(
    members: Members,
    numbers: list[int],
    recorded: Numbering[tuple[int, ...]],
    frames: Numbering[NamedFrame],
) -> dict[str, Any]:
    """For the flame graph. Their stacks are of `recorded`, whose entries are lists of frames."""
    cut, none = ([recorded[frames[each],]] for each in (TRUNCATED, NO_STACK))
    return {
        "stacks": [
            [numbers[each] for each in stack] + cut * is_cut if stack else none
            for stack, is_cut in members.stacks()
        ],
        "positions": members.counted.stacks.tolist(),
        "steps": members.counted.steps.tolist(),
        "counted": members.counted.bytes.tolist(),
    }


def _via(site: Site, own: NamedFrame | None) -> str:
    """The second line of a row: what made the allocation."""
    allocator = allocating_frame(site.stack)
    if allocator is None or site.group is not None:
        return ""
    route = [label(each) for each in (site.library_frame, allocator) if each and each != own]
    cause = site.cause.name if site.cause else None
    return " · ".join(filter(None, [*route, allocator.library, cause]))


def _series(timeline: Timeline | None) -> dict[str, Any]:
    """The bytes of each step that has any, exactly, and the live bytes only as a shape."""
    if timeline is None:
        return {"steps": [], "counted": [], "shape": "", "most": 0}
    (steps,) = timeline.counted.nonzero()
    most = float(timeline.live.max(initial=0))
    levels = timeline.live.clip(0) * (_SHAPE_LEVELS / (most or 1)) + (ord("a") + 0.5)
    return {
        "steps": steps.tolist(),
        "counted": [round(value) for value in timeline.counted[steps].tolist()],
        "shape": levels.astype(np.uint8).tobytes().decode(),
        "most": round(most),
    }
