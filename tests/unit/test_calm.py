"""When the agent takes its snapshots, on simulated time."""

from itertools import pairwise

from tests.support import native_test, run


def snapshots(bytes_a_second, jitter=0, start=0):
    printed = run([native_test("calm"), bytes_a_second, jitter, start]).stdout
    return list(map(int, printed.split()))


def test_a_steady_process_is_looked_at_often_at_first_and_then_twice_a_minute():
    seconds = snapshots(0, jitter=1 << 20)
    assert seconds[:30] == list(range(1, 31))
    assert {b - a for a, b in pairwise(seconds) if a > 200} == {32}


def test_a_leak_that_begins_late_is_followed_closely_within_seconds():
    seconds = snapshots(30 << 10, start=1800)
    assert [each for each in seconds if each >= 1803] == list(range(1803, 3601))
