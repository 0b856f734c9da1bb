"""`every`, `minsize`, `maxsize` and `function` choose calls, and keep the weights right."""

import math

import pytest

import jfr
from tests.support import c_program, jfr_json, recorder

ROUNDS = 60_000
SIZES = {"small_malloc": 17, "middle_calloc": 101, "large_malloc": 301}
SIGMAS = 6


def record(tmp_path, options):
    path = tmp_path / "out.jfr"
    recorder("run", options, "rate=0", "-o", path, "--", c_program("alternating_sites"))
    sites = {site["stack"][1]["name"]: site for site in jfr_json(path, "--leaks")["sites"]}
    return path, {name: site for name, site in sites.items() if name in SIZES}


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("every=30", SIZES),
        ("every=30,minsize=101", ["middle_calloc", "large_malloc"]),
        ("every=30,function=malloc", ["small_malloc", "large_malloc"]),
        ("nativemem=2k,maxsize=101", ["small_malloc", "middle_calloc"]),
        ("nativemem=2k,function=c*", ["middle_calloc"]),
    ],
)
def test_sampled_sites_are_estimated_without_bias(tmp_path, options, chosen):
    _, sites = record(tmp_path, options)
    assert sites.keys() == set(chosen)
    for name, site in sites.items():
        chance = 1 / 30 if "every" in options else -math.expm1(-SIZES[name] / 2048)
        spread = SIGMAS / math.sqrt(ROUNDS * chance)
        assert site["bytes"] == pytest.approx(ROUNDS * SIZES[name], rel=spread)


def test_every_weighs_each_sample_the_same(tmp_path):
    path, _ = record(tmp_path, "every=30")
    with jfr.open(path) as recording:
        weights = recording.columns("profiler.Malloc")["weight"]
    assert (weights.min(), weights.max()) == pytest.approx((30, 30))


@pytest.mark.parametrize("options", ["every=1", "nativemem=0"])
def test_both_bounds_are_inclusive_and_exact(tmp_path, options):
    _, sites = record(tmp_path, f"{options},minsize=101,maxsize=101")
    assert {name: site["bytes"] for name, site in sites.items()} == {"middle_calloc": ROUNDS * 101}
