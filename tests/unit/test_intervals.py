"""Estimates are unbiased, and their intervals hold the truth 95 times in 100."""

import pytest

from jfr.model.estimate import Estimate
from stress.intervals import MIXES, record, simulate


@pytest.mark.parametrize("name", MIXES)
def test_bias_and_coverage_over_5000_simulations(name):
    outcome = simulate(MIXES[name], 5000)
    assert abs(outcome.bias) < 0.01
    may_be_wider = outcome.samples < 10 or outcome.sampled_share > 0.95
    assert 0.93 <= outcome.coverage <= (1 if may_be_wider else 0.97)


def test_what_was_seen_is_certain():
    assert Estimate.of_sample(1000).interval == (1000, 1000)
    assert Estimate().interval == (0, 0)
    low, high = Estimate.of_sample(1 << 20, 1.1565).interval
    assert low == 1 << 20
    assert high > 2 << 20


def test_a_real_recording_agrees():
    # The agent takes no seed, so these bounds are six standard deviations wide.
    outcome = record(4096, 4096, 250)
    assert abs(outcome.bias) < 0.07
    assert outcome.coverage > 0.86
