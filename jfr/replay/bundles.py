"""Chooses the stacks of a very large recording that are judged together, as one site."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from jfr.stacks.libraries import built_in
from jfr.stacks.ownership import OwnCode

if TYPE_CHECKING:
    from jfr.model.processes import RecordedProcess
    from jfr.model.query import Query
    from jfr.replay.tally import Tally
    from jfr.stacks.naming import StackNamer

# Up to these, judging each stack alone takes a second or two.
MOST_STACKS_ALONE, MOST_FRAMES_ALONE = 10_000, 1_000_000
# Beyond them, that is done only for the stacks that allocate most, up to a tenth of each.
_SHARE_ALONE = 0.1


def bundles_of(
    tally: Tally, namer: StackNamer, query: Query, process: RecordedProcess
) -> list[Sequence[int]]:
    """Every row is in one. The first of each has most of what the view counts."""
    count = len(tally.origins)
    is_small = count <= MOST_STACKS_ALONE and namer.table.frame_count <= MOST_FRAMES_ALONE
    if is_small or not count or query.group_by == "thread" or query.keeps_samples:
        return [(row,) for row in range(count)]
    import numpy as np

    from jfr.stacks.routes import route_keys

    stacks = np.fromiter((code for code, _ in tally.origins), np.int64, count) >> 1
    counted, taken = tally.bytes_by_row()
    # By what they took and not what they kept, or the rest would seem to free more than they do.
    ranked = np.argsort(-taken, kind="stable")[: round(_SHARE_ALONE * MOST_STACKS_ALONE)]
    depths = np.diff(namer.table.arrays()[1], prepend=0)[stacks[ranked]]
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
    alone = [(row,) for row in np.flatnonzero(is_alone).tolist()]
    return [*alone, *(memoryview(each.data) for each in together if len(each))]
