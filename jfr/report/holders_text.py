"""An inspection as text: its holders, and its tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from click import style

from jfr.format.text import printable
from jfr.model.holders import Holder, InspectedRow, Inspection
from jfr.report.holders import (
    amount_of,
    held_how,
    holder_details,
    holders_conclusion,
    row_name,
    tables_of,
)
from jfr.report.units import plural, size
from jfr.report.wrapping import wrap

_INDENT = "    "
_WORTH_A_LINE = 0.005
_MOST_ROWS, _MOST_IN_A_DIAGNOSIS = 6, 3
_COLOURS = {"lost": "red", "garbage": "yellow"}


def inspection_lines(found: Inspection, width: int) -> Iterator[str]:
    """For the end of a diagnosis."""
    yield ""
    yield from wrap(f"From the inspection: {holders_conclusion(found)[0]}", width)
    yield from holder_lines(found, width, _MOST_IN_A_DIAGNOSIS)


def holder_lines(found: Inspection, width: int, most: int | None) -> Iterator[str]:
    least = _WORTH_A_LINE * found.total_bytes
    shown = list(takewhile(lambda each: each.bytes >= least, found.holders[:most]))
    yield from [""] if shown else []
    for number, holder in enumerate(shown, 1):
        yield from _holder_lines(number, holder, width)
    if rest := found.holders[len(shown) :]:
        nbytes, count = size(sum(each.bytes for each in rest)), plural(len(rest), "smaller holder")
        yield f"Not shown: {nbytes} with {count}. --json has all."


def _holder_lines(number: int, holder: Holder, width: int) -> Iterator[str]:
    what = printable(amount_of(holder))
    yield f"{f'#{number}':<3} {style(f'{size(holder.bytes):>8}', bold=True)}  {what}"
    for line in wrap(held_how(holder), width, _INDENT):
        yield style(line, fg=_COLOURS.get(holder.state))
    if details := " ".join(holder_details(holder)):
        yield from (style(line, dim=True) for line in wrap(details, width, _INDENT))


def table_lines(found: Inspection) -> Iterator[str]:
    for title, rows in tables_of(found):
        least = _WORTH_A_LINE * found.total_bytes
        shown = [row for row in rows if not row.bytes or _in_memory(row) >= least][:_MOST_ROWS]
        if shown:
            yield from ("", style(title, bold=True), *_rows(shown))


def _in_memory(row: InspectedRow) -> int:
    return row.bytes if row.resident_bytes is None else row.resident_bytes


def _rows(rows: Sequence[InspectedRow]) -> Iterator[str]:
    for row in rows:
        resident = row.resident_bytes
        is_untouched = resident is not None and resident < 0.8 * row.bytes
        remark = f" ({size(resident or 0)} resident)" if is_untouched else ""
        nbytes = size(row.bytes) if row.bytes else ""
        yield f"  {row.count:>11,}  {nbytes:>8}  {printable(row_name(row))}{remark}"
