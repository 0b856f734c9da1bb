"""nativemem=auto, with the agent's own sampler on simulated time and seeded gaps."""

import json

import numpy as np
import pytest

from tests.support import native_test, run

BUDGET = 1000


def simulate(load, runs, seconds, rate=5000):
    """For each site, its calls, estimates and samples as arrays over the runs."""
    sources = [
        f"agent/allocations/{name}.c" for name in ("countdown", "groups", "rate", "throttle")
    ]
    program = native_test(
        "auto_sampling", *sources, sanitizer="undefined", flags=["-Wno-missing-field-initializers"]
    )
    lines = run([program, load, runs, seconds, rate]).stdout.splitlines()
    results = [json.loads(line) for line in lines]
    assert len(results) == runs
    return {
        site: {name: np.array([each[site][name] for each in results]) for name in figures}
        for site, figures in results[0].items()
    }


def test_a_quiet_process_has_every_call_sampled():
    for site in simulate("quiet", 1, 60).values():
        assert site["samples"] == site["estimate"] == site["calls"] > 0


@pytest.mark.parametrize("load", ["churn", "bursts"])
def test_estimates_are_unbiased_while_the_interval_and_the_surcharges_move(load):
    for name, site in simulate(load, 300, 12).items():
        errors = site["estimate"] / site["calls"] - 1
        standard_error = errors.std() / len(errors) ** 0.5
        assert standard_error < 0.02, name
        assert abs(errors.mean()) <= 4 * standard_error + 0.001, name


@pytest.mark.parametrize("load", ["churn", "bursts"])
def test_small_leaks_get_enough_samples_in_a_minute_beside_heavy_churn(load):
    sites = simulate(load, 20, 60)
    assert sites["handles"]["samples"].min() >= 60
    assert sites["leak"]["samples"].min() >= 60


@pytest.mark.parametrize("rate", [0, 100, 5000])
@pytest.mark.parametrize("load", ["churn", "bursts"])
def test_samples_stay_within_the_budget_and_the_rate(load, rate):
    samples = sum(site["samples"] for site in simulate(load, 5, 60, rate).values())
    allowed = 60 * min(rate or BUDGET, BUDGET)
    assert 0.1 * allowed < samples.min() <= samples.max() < 1.1 * allowed


def test_an_hour_of_nothing_but_leaks_fills_little_of_the_table():
    leak = simulate("flood", 1, 3600)["leak"]
    assert leak["samples"] < 250_000
    assert leak["estimate"] == pytest.approx(leak["calls"], rel=0.03)
