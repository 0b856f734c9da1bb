"""A flame graph as an SVG picture. It has no script, so it can go into a ticket or a wiki."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from jfr.export.stacks import drawn_stack, sites_with_rest
from jfr.format.text import printable
from jfr.model.frames import NamedFrame, Stack
from jfr.model.report import Report
from jfr.report.titles import title_of
from jfr.report.units import formatter

_WIDTH, _MARGIN, _HEADER, _ROW = 1200, 10, 44, 18
_NARROWEST = 0.3
_CHARACTER_WIDTH = 7.3
_SHADES = 4
_STYLE = """
text { font: 12px ui-monospace, Menlo, Consolas, monospace; fill: #17202b }
.heading { font: 600 16px system-ui, sans-serif }
.all { fill: #d5dae1 }
.java0 { fill: #8fd3b6 } .java1 { fill: #a3dcc3 } .java2 { fill: #7fcbb0 } .java3 { fill: #b1e0c4 }
.native0 { fill: #f5b97f } .native1 { fill: #f7c795 }
.native2 { fill: #f2ad78 } .native3 { fill: #f8d0a0 }
g:hover rect { stroke: #17202b }
"""


@dataclass(frozen=True)
class _Box:
    frame: NamedFrame
    depth: int
    start: int
    """The bytes to the left of it."""
    bytes: int


def render(report: Report) -> bytes:
    """Widths are bytes, and callers lie below their callees."""
    stacks = [(drawn_stack(site), site.bytes) for site in sites_with_rest(report) if site.bytes]
    total = sum(value for _, value in stacks)
    scale = (_WIDTH - 2 * _MARGIN) / max(total, 1)
    boxes = list(_boxes(stacks, _NARROWEST / scale))
    height = _HEADER + _ROW * (1 + max(box.depth for box in boxes)) + _MARGIN
    heading = escape(f"{title_of(report)}: {formatter(report.unit)(total)}")
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}">',
            f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>',
            f'<text class="heading" x="{_MARGIN}" y="26">{heading}</text>',
            _legend("java", "Java", _WIDTH - 160),
            _legend("native", "native", _WIDTH - 84),
            *(_draw(box, total, scale, height - _MARGIN, report.unit) for box in boxes),
            "</svg>\n",
        ]
    ).encode()


def _boxes(stacks: list[tuple[Stack, int]], fewest_bytes: float) -> Iterator[_Box]:
    """Split the stacks by function, level by level, as long as the result is wide enough to see."""
    pending = [(_Box(NamedFrame("all", "native"), 0, 0, sum(value for _, value in stacks)), stacks)]
    while pending:
        box, members = pending.pop()
        yield box
        callees = defaultdict(list)
        for stack, value in members:
            if len(stack) > box.depth:
                frame = stack[-1 - box.depth]
                callees[frame.name, frame.kind].append((stack, value))
        start = box.start
        for (name, kind), group in sorted(callees.items(), key=lambda callee: callee[0]):
            width = sum(value for _, value in group)
            if width >= fewest_bytes:
                pending.append((_Box(NamedFrame(name, kind), box.depth + 1, start, width), group))
            start += width


def _draw(box: _Box, total: int, scale: float, bottom: int, unit: str) -> str:
    name = printable(box.frame.name)
    x, y, width = _MARGIN + box.start * scale, bottom - (box.depth + 1) * _ROW, box.bytes * scale
    colour = f"{box.frame.kind}{zlib.crc32(name.encode()) % _SHADES}" if box.depth else "all"
    amount = formatter(unit)(box.bytes)
    room = int((width - 6) / _CHARACTER_WIDTH)
    label = name if len(name) <= room else "…" + name[len(name) - room + 1 :]
    return (
        f"<g><title>{escape(name)}: {amount}, {box.bytes / max(total, 1):.1%}</title>"
        f'<rect class="{colour}" x="{x:.1f}" y="{y}" width="{max(width - 0.5, _NARROWEST):.1f}" '
        f'height="{_ROW - 1}" rx="2"/>'
        + (f'<text x="{x + 3:.1f}" y="{y + 13}">{escape(label)}</text>' if room > 3 else "")
        + "</g>"
    )


def _legend(kind: str, label: str, x: int) -> str:
    swatch = f'<rect class="{kind}0" x="{x}" y="15" width="12" height="12" rx="2"/>'
    return f'{swatch}<text x="{x + 17}" y="25">{label}</text>'
