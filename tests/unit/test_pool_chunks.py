"""Leaking buffers explain the growth of their pool, whether or not its chunks were seen."""

from types import SimpleNamespace

import pytest

from jfr.judge.pools import joined
from jfr.model.estimate import Estimate
from jfr.model.growth import Growth
from jfr.model.sites import Site

MIB = 1 << 20
FOLLOWED = SimpleNamespace(are_followed=True)


def growth(cause, reason, mebibytes, status="leak"):
    size, rate = mebibytes * MIB, mebibytes * MIB / 10
    sites = (Site((), Estimate(round(size))),)
    return Growth(
        cause, reason, status, "", size, size, rate, (0.9 * rate, 1.1 * rate), True, sites
    )


BUFFERS = growth("pool", "grows", 24)


@pytest.mark.parametrize(
    "stray",
    [[], [growth("pool", "pool-grows", 0.5, "undecided")], [growth("pool", "pool-grows", 2)]],
)
def test_chunks_that_were_not_seen_are_no_second_leak(stray):
    assert joined([growth("unseen", "unsampled", 32), *stray], [BUFFERS], FOLLOWED) == [BUFFERS]


def test_far_more_than_the_buffers_hold_is_left_open():
    unseen, _ = joined([growth("unseen", "unsampled", 200)], [BUFFERS], FOLLOWED)
    assert (unseen.cause, unseen.status) == ("unseen", "undecided")


def test_beside_chunks_that_were_seen_an_unseen_leak_is_another():
    unseen, chunks = growth("unseen", "unsampled", 32), growth("pool", "pool-grows", 25)
    assert joined([unseen, chunks], [BUFFERS], FOLLOWED) == [unseen, BUFFERS]
