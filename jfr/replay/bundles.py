"""Chooses the stacks of a very large recording that are judged together, as one site."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from jfr.model.members import Counted, Members, RecordedStacks
from jfr.stacks.libraries import built_in
from jfr.stacks.ownership import OwnCode

if TYPE_CHECKING:
    from jfr.model.history import History
    from jfr.model.processes import RecordedProcess
    from jfr.model.query import Query
    from jfr.replay.correlator import Origin
    from jfr.stacks.naming import StackNamer

# Up to these, judging each stack alone takes a second or two.
MOST_STACKS_ALONE, MOST_FRAMES_ALONE = 10_000, 1_000_000
# Beyond them, that is done only for the stacks that allocate most, up to a tenth of each.
_SHARE_ALONE = 0.1
_ROWS_AT_ONCE = 4096


class Rows(Protocol):
    """The sums of a recording, with a row for each origin. Arrays are numpy's."""

    origins: list[Origin]

    def bytes_by_row(self) -> tuple[Any, Any]:
        """What the view counts, and what was allocated or carried over."""

    def counted_steps(self, rows: Any) -> Any:
        """For each of these rows, what the view counts in each step."""

    def history(self, rows: Sequence[int]) -> History:
        """Of their sum, with the stack of the first."""


def bundled_histories(
    sums: Rows, namer: StackNamer, query: Query, process: RecordedProcess
) -> Iterator[History]:
    """Every row is in one."""
    count = len(sums.origins)
    is_small = count <= MOST_STACKS_ALONE and namer.table.frame_count <= MOST_FRAMES_ALONE
    is_one = query.is_only_drawn and not (query.include or query.exclude or query.suppress)
    if (is_small and not is_one) or not count or query.group_by == "thread" or query.keeps_samples:
        yield from (sums.history((row,)) for row in range(count))
        return
    import numpy as np

    codes = np.fromiter((code for code, _ in sums.origins), np.int64, count)
    numbers, ends = namer.table.arrays(of_kins=False)
    recorded = RecordedStacks(tuple(namer.frames), numbers.copy(), np.concatenate([[0], ends]))
    every_row = [np.arange(count, dtype=np.uint32)]
    for rows in every_row if is_one else _bundles(sums, codes >> 1, namer, query, process):
        history = sums.history(memoryview(rows.data))
        if history.bundle and query.keeps_bundles and query.group_by == "stack":
            members = Members(recorded, codes[rows], _counted(sums, rows, history.counted.bytes))
            history = history._replace(bundle=history.bundle._replace(members=members))
        yield history


def _bundles(
    sums: Rows, stacks: Any, namer: StackNamer, query: Query, process: RecordedProcess
) -> list[Any]:
    """The first row of each has most of what the view counts."""
    import numpy as np

    from jfr.stacks.routes import route_keys

    counted, taken = sums.bytes_by_row()
    # By what they took and not what they kept, or the rest would seem to free more than they do.
    ranked = np.argsort(-taken, kind="stable")[: round(_SHARE_ALONE * MOST_STACKS_ALONE)]
    depths = np.diff(namer.table.arrays(of_kins=True)[1], prepend=0)[stacks[ranked]]
    largest = ranked[np.cumsum(depths) <= _SHARE_ALONE * MOST_FRAMES_ALONE]
    is_alone = np.isin(stacks, list(namer.referred_to)) | (np.bincount(stacks)[stacks] > 1)
    is_alone[largest] = True
    known = [namer.stack_at(each) for each in stacks[largest].tolist()]
    code = OwnCode(query.own, process, known, query.libraries or built_in())
    rest = np.flatnonzero(~is_alone).astype(np.uint32)
    keys = route_keys(namer, code, query)[stacks[rest]]
    order = np.lexsort((-counted[rest], keys))
    keys = keys[order]
    together = np.split(rest[order], np.flatnonzero(keys[1:] != keys[:-1]) + 1)
    alone = np.flatnonzero(is_alone).astype(np.uint32).reshape(-1, 1)
    return [*alone, *filter(len, together)]


def _counted(sums: Rows, rows: Any, total: int) -> Counted:
    import numpy as np

    parts = []
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        figures = sums.counted_steps(rows[first : first + _ROWS_AT_ONCE])
        positions, steps = figures.nonzero()
        parts.append((positions + first, steps.astype(np.uint8), figures[positions, steps]))
    positions, steps, sizes = map(np.concatenate, zip(*parts, strict=True))
    running = sizes.cumsum().round().astype(np.int64).clip(max=total)
    running[-1:] = total
    return Counted(positions, steps, np.diff(running, prepend=0))
