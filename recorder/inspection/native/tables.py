"""What a process has of blocks by their size, of mappings without an owner, and of threads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from jfr.model.holders import InspectedRow
from jfr.replay.runtime import patterns
from recorder.inspection.native import shapes
from recorder.inspection.native.blocks import UNIT, Blocks
from recorder.inspection.native.pages import PAGE, Pages
from recorder.inspection.survey import Area, Survey
from recorder.target.process import Process

_MOST_ROWS = 20
# One size gets a row of its own from this share of the bytes on.
_OWN_ROW = 0.02
_LOOKS_AT_A_MAPPING = 16


def block_counts(blocks: Blocks) -> dict[int, int]:
    units, counts = np.unique(blocks.units, return_counts=True)
    return {UNIT * u: n for u, n in zip(units.tolist(), counts.tolist(), strict=True) if u}


def size_rows(counts: Mapping[int, int]) -> list[InspectedRow]:
    """Rarer sizes share a row with those of the same power of two."""
    whole = sum(size * count for size, count in counts.items())
    groups = defaultdict(list)
    for size in filter(counts.__getitem__, counts):
        groups[size if size * counts[size] >= _OWN_ROW * whole else -size.bit_length()].append(size)
    rows = (
        InspectedRow(
            "",
            sum(counts[size] for size in sizes),
            sum(size * counts[size] for size in sizes),
            sizes=(min(sizes), max(sizes)),
        )
        for sizes in groups.values()
    )
    return sorted(rows, key=lambda row: -row.bytes)[:_MOST_ROWS]


def mapping_rows(pages: Pages, survey: Survey, *, with_content: bool) -> list[InspectedRow]:
    """The kernel joins neighbours that are alike, so one may be many calls of mmap."""
    groups: defaultdict[tuple[int, str], list[tuple[Area, int]]] = defaultdict(list)
    for area in survey.areas:
        if area.is_ownerless and (resident := pages.resident_bytes(area.start, area.end)):
            pattern = Counter(map(shapes.pattern_of, _looks(pages, area))).most_common(1)
            key = (area.end - area.start).bit_length(), pattern[0][0] if pattern else "zeros"
            groups[key].append((area, resident))
    rows = []
    for (_, name), members in groups.items():
        sizes = [area.end - area.start for area, _ in members]
        if with_content and (strings := shapes.typical_strings(_looks(pages, members[0][0]))):
            name += f", such as {strings[0]!r}"
        resident = sum(each for _, each in members)
        rows.append(InspectedRow(name, len(sizes), sum(sizes), resident, (min(sizes), max(sizes))))
    return sorted(rows, key=lambda row: -(row.resident_bytes or 0))[:_MOST_ROWS]


def _looks(pages: Pages, area: Area) -> Iterator[bytes]:
    step = max((area.end - area.start) // _LOOKS_AT_A_MAPPING // PAGE, 1) * PAGE
    return filter(None, (pages.peek(at, shapes.LOOKED_AT) for at in range(*area[1:3], step)))


def thread_rows(process: Process) -> list[InspectedRow]:
    """By the kernel's names, which are cut at 15 characters. The agent's own are left out."""
    names = ((name, 1) for name in process.threads().values() if not name.startswith("jfr-"))
    return [InspectedRow(name, count) for name, count in patterns(names)[:_MOST_ROWS]]
