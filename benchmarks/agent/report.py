"""Renders figures as a Markdown table and an SVG chart."""

import math
import os
import platform
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from benchmarks.agent.figures import Figure
from benchmarks.agent.profilers import ASYNC_PROFILER_VERSION, OURS, PEER
from benchmarks.agent.sampled import SLOWDOWN
from tests.support import default_jdk

HEADER = "| Work | Tool | Median | 95% interval | Target |\n|---|---|---|---|---|"
CHARTED = ("JNI loop at 512k, 1 thread", "JNI loop at 512k, 2 threads", "JNI loop, every call")
WIDTH, LEFT, BAR_SPACE, LINE = 720, 200, 450, 22


def table_line(figure: Figure, previous: Figure | None) -> str:
    work = "" if previous and previous.work == figure.work else figure.work
    space = "" if figure.unit.startswith(("×", "%")) else " "
    median = f"{_number(figure.value)}{space}{figure.unit}"
    spread = f"{_number(figure.low)} to {_number(figure.high)}" if figure.low < figure.high else ""
    target = "" if figure.limit is None else f"≤ {_number(figure.limit)}: {figure.verdict}"
    return f"| {work} | {figure.tool} | {median} | {spread} | {target} |"


def table(figures: Sequence[Figure]) -> str:
    return "\n".join([HEADER, *map(table_line, figures, [None, *figures]), "", host()])


def host() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{' '.join(platform.libc_ver())}, JDK {default_jdk().version}, "
        f"beside {PEER} {ASYNC_PROFILER_VERSION}."
    )


def chart(figures: Sequence[Figure]) -> str:
    """Bars of the loop's slowdowns from zero, each group to its own scale."""
    bars = [each for each in figures if each.unit == SLOWDOWN and each.work.startswith(CHARTED)]
    parts, y = [], LINE
    for work in dict.fromkeys(each.work for each in bars):
        group = [each for each in bars if each.work == work]
        scale = BAR_SPACE / max(each.high for each in group)
        title = escape(f"{work}: time against unprofiled (less is better)")
        parts.append(f'<text x="12" y="{y + 4}" font-weight="bold">{title}</text>')
        for figure in group:
            y += LINE
            parts.append(_bar(figure, y, scale))
        y += LINE * 3 // 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y - LINE // 2}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _bar(figure: Figure, y: int, scale: float) -> str:
    colour = "#0969da" if figure.tool.startswith(OURS) else "#afb8c1"
    low, high = LEFT + figure.low * scale, LEFT + figure.high * scale
    return (
        f'<text x="{LEFT - 8}" y="{y + 4}" text-anchor="end">{escape(figure.tool)}</text>'
        f'<rect x="{LEFT}" y="{y - 8}" width="{figure.value * scale:.1f}" height="16" '
        f'fill="{colour}"/><path d="M{low:.1f} {y}H{high:.1f}" stroke="#1f2328"/>'
        f'<text x="{high + 6:.1f}" y="{y + 4}">{_number(figure.value)}×</text>'
    )


def _number(value: float) -> str:
    """Three digits; four near 1, where a tenth of a percent counts."""
    if value == 0:
        return "0"
    decimals = 3 if 0.9 < value < 1.1 else max(0, 2 - math.floor(math.log10(abs(value))))
    return f"{value:,.{min(decimals, 3)}f}"
