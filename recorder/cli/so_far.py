"""An answer that may still change, in few enough words for one line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jfr.report.units import rate
from jfr.stacks.frames import label

if TYPE_CHECKING:
    from jfr.model.answer import Answer


def finding_so_far(answer: Answer | None, *, with_rate: bool = True) -> str:
    if answer is None:
        return "nothing to tell yet"
    first = next(iter(answer.findings), None)
    if answer.status == "no-leak" or first is None or first.status == "no-leak":
        return "no leak so far"
    what = "looks like a leak" if answer.status == "leak" else "undecided about growth"
    speed = (
        f" of {rate(first.bytes_per_second)}" if with_rate and first.bytes_per_second > 0 else ""
    )
    where = f"at {label(first.place)}" if first.place else f"({first.cause})"
    return f"{what}{speed} {where}"
