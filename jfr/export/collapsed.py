"""Collapsed stacks, as flamegraph.pl, speedscope and most other viewers read them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from jfr.export.stacks import NO_STACK, TRUNCATED, drawn_stack, named_frames, sites_with_rest
from jfr.format.text import printable
from jfr.model.frames import NamedFrame, Stack
from jfr.model.report import Report
from jfr.stacks.frames import PerFrame


def render(report: Report) -> bytes:
    """A line for each stack: function names from the outermost, then bytes."""
    totals: Counter[bytes] = Counter()
    for stack, size in _stacks(report):
        totals[stack] += size
    lines = ((stack, b" %d\n" % size) for stack, size in totals.most_common() if size)
    return b"".join([part for line in lines for part in line])


def _stacks(report: Report) -> Iterator[tuple[bytes, int]]:
    names_of = PerFrame(_name)

    def text(stack: Stack) -> bytes:
        return b";".join(names_of(stack[::-1]))

    recorded: dict[int, list[bytes]] = {}
    for site in sites_with_rest(report):
        if not site.members:
            yield text(drawn_stack(site)), site.bytes
            continue
        frames = site.members.recorded.frames
        if id(frames) not in recorded:
            recorded[id(frames)] = [text(named_frames(each)) for each in frames]
        texts = recorded[id(frames)]
        for (numbers, is_cut), size in zip(
            site.members.stacks(), site.members.bytes(), strict=True
        ):
            names = list(map(texts.__getitem__, reversed(numbers))) or [_name(NO_STACK)]
            yield b";".join([_name(TRUNCATED), *names] if is_cut and numbers else names), size


def _name(frame: NamedFrame) -> bytes:
    return printable(frame.name).replace(";", ":").encode()
