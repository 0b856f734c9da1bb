"""The judge's error rates on generated recordings, and what must not change a verdict."""

import numpy as np
import pytest

import jfr
from jfr.events.allocation import Collection
from jfr.events.process import ResidentParts
from stress.verdicts import shapes
from stress.verdicts.rates import ALL_HEALTHY, ALL_LEAKS, measure
from stress.verdicts.recordings import Samples, recording
from tests.support.synthetic import KIB, MIB, Script, ticks

SEEDS = range(40)


def judged(born, dies, seconds=100.0, **options):
    """The only site of blocks of 1 KiB, sampled at 512 KiB. Times are seconds."""
    same = (np.full(len(born), each) for each in (0, float(KIB), 512.5))
    site, size, weight = same
    written = recording(seconds, Samples(site, born, dies, size, weight), None, 512 * KIB)
    return next(iter(jfr.leaks(written, **options).sites), None)


def test_a_quick_subset_of_the_stress_command():
    """The bounds are the targets, with room for the noise of so few recordings."""
    rows = measure(range(650))
    assert rows[ALL_HEALTHY].share("leak") <= 0.015
    assert rows[ALL_HEALTHY].share("growing") <= 0.015
    assert rows[ALL_HEALTHY].share("steady") >= 0.5
    assert rows[ALL_LEAKS].share("steady") <= 0.015
    assert rows[ALL_LEAKS].share("growing") >= 0.95
    assert rows[ALL_LEAKS].share("covered") >= 0.91


@pytest.mark.parametrize("shape", [*shapes.HEALTHY, *shapes.LEAKS])
def test_a_shift_in_time_changes_no_verdict(shape):
    for seed in range(5):
        made = shape(np.random.default_rng(seed))
        born, dies = (made.draw if isinstance(made, shapes.Leak) else made)(100)
        seen = (born >= 0) & (born < 1)
        born, dies = 100 * born[seen], 100 * dies[seen]
        first = judged(born, dies)
        later = judged(born + 5000, dies + 5000, 5100, begin=5000)
        assert (first and (first.verdict, first.reason)) == (
            later and (later.verdict, later.reason)
        )


@pytest.mark.parametrize("begin", [0, 240, 360, 480])
def test_a_leak_whose_cleaner_frees_some_blocks_grows_whenever_it_begins(tmp_path, begin):
    script = Script(begin + 240)
    for count, time in enumerate(range(20, script.seconds, 20), 1):
        script.add(Collection(ticks(time), count))
    for number, time in enumerate(script.every(1, begin)):
        address = script.malloc(time, MIB, "Shop.open:1")
        if number % 2:
            script.free(time // 20 * 20 + 20.1, address, thread="Common-Cleaner")
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.verdict, site.reason) == ("growing", "outlives-collections")
    assert site.bytes_per_second == pytest.approx(MIB / 2, rel=0.1)


@pytest.mark.parametrize("which", ["any", "the oldest"])
def test_freeing_a_hundredth_of_a_leak_leaves_it_growing(which):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        born = np.sort(rng.uniform(0, 100, rng.integers(100, 1000)))
        dies, count = np.full(len(born), np.inf), len(born) // 100
        freed = rng.choice(len(born), count) if which == "any" else np.arange(count)
        dies[freed] = rng.uniform(born[freed], 100)
        site = judged(born, dies)
        assert (site.verdict, site.conclusive) == ("growing", True), seed


@pytest.mark.parametrize("shape", [*shapes.HEALTHY, *shapes.LEAKS[:-1]])
def test_sites_and_rss_agree_on_the_same_series(tmp_path, shape):
    """They are in two recordings, so that neither judgement can lean on the other."""
    for seed in range(2):
        made = shape(np.random.default_rng(seed))
        born, dies = (made.draw if isinstance(made, shapes.Leak) else made)(2000)
        seen = (born >= 0) & (born < 1)
        born, dies = 64 * born[seen], 64 * dies[seen]
        script = Script(64)
        for second in range(65):
            size = int((born <= second).sum() - (dies <= second).sum()) * 512 * KIB
            script.add(ResidentParts(ticks(second) - (second > 0), size, size, *[0] * 16))
        part = jfr.explain_memory(script.write(tmp_path / "out.jfr")).memory.part("java_heap")
        site = judged(born, dies, 64)
        assert part.growing == (site is not None and site.verdict == "growing"), seed
        if part.growing:
            assert part.bytes_per_second == pytest.approx(site.bytes_per_second, rel=0.15)
