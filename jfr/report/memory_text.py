"""The parts of RSS as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jfr.format.text import printable
from jfr.model.memory import Finding, Part, ResidentMemory
from jfr.report import units
from jfr.report.beyond import container_sentence
from jfr.report.conclusion import limit_sentence
from jfr.report.wrapping import wrap

_WIDTH = 100
_BARS = "▁▂▃▄▅▆▇█"
_SPARK_LENGTH = 16

PART_COLUMNS = ("Part", "Resident", "Share", "Change", "Growing by", "Over time")


def memory_text(memory: ResidentMemory, *, unicode: bool = True) -> str:
    lines = [*_wrapped(memory.conclusion)]
    if memory.limit:
        lines += _wrapped(limit_sentence(memory.limit))
    lines += ["", *_table(memory, unicode), ""]
    threads = units.plural(memory.threads, "thread")
    lines.append(f"{threads}, {units.plural(memory.mapping_count, 'mapping')}.")
    if memory.malloc_before_recording is not None:
        older = units.size(memory.malloc_before_recording)
        lines += _wrapped(
            f"malloc has handed out {units.size(memory.malloc_handed_out or 0)}, touched or not. "
            f"About {older} of that is from before the recording, and has no stack."
        )
    for noun, buffers in (("direct", memory.direct_buffers), ("mapped", memory.mapped_buffers)):
        if buffers and buffers.count:
            counted = units.plural(buffers.count, f"{noun} buffer")
            lines.append(f"The JVM counts {units.size(buffers.bytes)} in {counted}.")
    if memory.container:
        lines += _wrapped(container_sentence(memory.container))
    for finding in memory.findings:
        lines += ["", *_finding(finding)]
    if memory.notes:
        lines += ["", *(line for note in memory.notes for line in _wrapped(f"Note: {note}"))]
    return "\n".join(lines)


def part_cells(part: Part, memory: ResidentMemory) -> tuple[str, ...]:
    """A row under PART_COLUMNS."""
    gained = part.bytes - part.history[0]
    return (
        part.label,
        units.size(part.bytes),
        f"{part.bytes / max(memory.rss, 1):.1%}",
        f"{'+' if gained > 0 else ''}{units.size(gained)}" if gained else "",
        units.rate(part.bytes_per_second) if part.growing else "",
        _sparkline(memory.seconds, part.history, least_range=memory.rss / 50),
    )


def _table(memory: ResidentMemory, unicode: bool) -> Iterator[str]:
    rows = [PART_COLUMNS, *(part_cells(part, memory) for part in memory.parts)]
    rows.append(("RSS", units.size(memory.rss), "", "", "", ""))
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
