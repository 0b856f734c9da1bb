"""When `recorder diagnose` looks, stops, and asks for more."""

from itertools import accumulate

import pytest

from recorder.diagnosis.escalation import Escalation, escalation_for
from recorder.diagnosis.stopping import Look, is_settled, next_look

TIMES = list(accumulate(range(15), lambda before, _: next_look(before), initial=next_look()))
STATUSES = {"a": "leak", "b": "leak", "n": "no-leak", "u": "undecided"}


def stops_at(letters):
    """A letter a look: a leak at `a` or `b`, no leak, or undecided. Capitals are conclusive."""
    looks = [
        Look(seconds, STATUSES[letter.lower()], letter.isupper(), letter.lower())
        for seconds, letter in zip(TIMES, letters, strict=False)
    ]
    ends = range(1, len(looks) + 1)
    return next((round(looks[end - 1].seconds) for end in ends if is_settled(looks[:end])), None)


@pytest.mark.parametrize(
    ("letters", "seconds"),
    [
        ("AAAAAAAA", 20),
        ("NNNNNNNNNNN", 61),
        ("UUUUUUUUUUUUUUUU", None),
        ("aaaaaaaaaaaaaaaa", None),
        ("aaaaaA", 31),
        ("uuuAAAAA", 31),
        ("AAAuuNNNNNN", 61),
        ("uuuuuuuuAuAuAAuA", None),
        ("NNNNNNNuNNNN", 95),
        ("AAABBBBB", 31),
        ("uuABABAB", 25),
    ],
)
def test_two_looks_well_apart_must_agree(letters, seconds):
    assert stops_at(letters) == seconds


def test_five_minutes_have_sixteen_looks():
    assert TIMES[-1] < 300 < next_look(TIMES[-1])


def test_a_costly_look_puts_off_the_next():
    assert next_look(20, cpu_seconds=3) == 80


@pytest.mark.parametrize(
    ("options", "chosen"),
    [("depth=9", "static"), ("depth=9 static", "totals"), ("static=false,totals", None)],
)
def test_an_option_that_was_named_is_not_escalated(options, chosen):
    allowed = [
        Escalation(name, lambda _, name=name: name != "trace", "")
        for name in ("trace", "static", "totals")
    ]
    found = escalation_for(None, options, allowed)
    assert (found and found.option) == chosen
