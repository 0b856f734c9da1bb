"""Each shape of live bytes over time gets its verdict, in a short recording as in a long one."""

import math

import pytest

import jfr
from jfr.events.allocation import AllocatorTotals, Collection
from tests.support.synthetic import KIB, MIB, Script, by_name, stack, ticks

SITE = "Shop.site:1"
DEFLATER = stack("libzip.so!Java_java_util_zip_Deflater_init", "java.util.zip.Deflater.init", SITE)


class Shapes:
    """Times are shares of the recording."""

    def __init__(self, script, where=SITE):
        self.script, self.where = script, where

    def block(self, born, dies=2.0, size=64 * KIB, freed_by="main"):
        script = self.script
        address = script.malloc(born * script.seconds, size, self.where)
        script.free(dies * script.seconds, address, thread=freed_by)

    def flow(self, begin=0.0, end=1.0, life=2.0, count=200, size=64 * KIB):
        for index in range(count):
            born = begin + (end - begin) * (index + 0.5) / count
            self.block(born, born + life, size)

    def buffer(self, growth):
        """One block that is reallocated at each time, to the size given with it."""
        for (born, size), (dies, _) in zip(growth, [*growth[1:], (2, 0)], strict=True):
            self.block(born, dies - 1e-6, size)

    def until_collections(self, collections, freed_by="Common-Cleaner", kept_one_in=0):
        for count, time in enumerate(collections, 1):
            self.script.add(Collection(ticks(time * self.script.seconds), count))
        for index in range(200):
            born = (index + 0.5) / 200
            dies = min((time for time in collections if time > born), default=2) + 0.001
            self.block(
                born, 2 if kept_one_in and index % kept_one_in == 0 else dies, 64 * KIB, freed_by
            )


def even(count, end=1.0):
    return [end * index / count for index in range(1, count)]


SHAPES = {
    "growing": {
        "an even leak": lambda s: s.flow(),
        "a leak that starts late": lambda s: s.flow(begin=0.6),
        "a leak that rests before the end": lambda s: s.flow(0.1, 0.8),
        "a leak in batches": lambda s: [
            s.flow(t, t + 0.001, count=9) for t in (0.1, 0.35, 0.6, 0.85)
        ],
        "a slow leak after a large start": lambda s: (s.flow(0, 0.02, size=MIB), s.flow()),
        "a leak under far more churn": lambda s: (
            s.flow(count=20),
            s.flow(life=0.02, size=8 * MIB),
        ),
        "a buffer that grows evenly": lambda s: s.buffer([(t, int(t * 1e8)) for t in even(50)]),
        "a buffer that doubles": lambda s: s.buffer(
            [(0.52 / 2**n, MIB << 9 - n) for n in range(9, -1, -1)]
        ),
        "a queue that falls behind": lambda s: [s.block(t, 2 * t) for t in even(200)],
        "blocks that outlive collections": lambda s: s.until_collections(even(5), kept_one_in=3),
    },
    "steady": {
        "start-up": lambda s: s.flow(0, 0.1),
        "one burst in the middle": lambda s: s.flow(0.5, 0.6),
        "a pool that fills": lambda s: s.flow(0, 0.5),
        "a pool that levels off": lambda s: [s.block(-0.15 * math.log(1 - t)) for t in even(200)],
        "a cache that turns over": lambda s: s.flow(life=0.3),
        "a cache that has only just filled": lambda s: s.flow(life=0.75),
        "brief blocks": lambda s: s.flow(life=0.02),
        "a cache that collections happen to pass": lambda s: (
            s.flow(life=0.3),
            [s.script.add(Collection(ticks(t * s.script.seconds), 1)) for t in even(12)],
        ),
    },
    "gc-bound": {
        "freed by the cleaner": lambda s: s.until_collections(even(5)),
        "after a single collection": lambda s: s.until_collections([0.4]),
        "freed by the program after each collection": lambda s: s.until_collections(
            even(5), "main"
        ),
        "among many that are closed": lambda s: (
            s.until_collections(even(5)),
            s.flow(life=0.001, count=1000),
        ),
    },
    "recent": {
        "the last moments": lambda s: s.flow(0.92, 1),
        "a single late block": lambda s: s.block(0.95),
    },
}
CASES = {name: (verdict, draw) for verdict, each in SHAPES.items() for name, draw in each.items()}


@pytest.mark.parametrize("seconds", [3, 240])
def test_each_shape_gets_its_verdict(tmp_path, seconds):
    verdicts = {}
    for name, (_, draw) in CASES.items():
        script = Script(seconds)
        draw(Shapes(script))
        [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
        verdicts[name] = site.verdict
    assert verdicts == {name: verdict for name, (verdict, _) in CASES.items()}


@pytest.mark.parametrize("begin", [0, 0.5])
def test_the_rate_is_that_of_the_time_in_which_it_leaks(tmp_path, begin):
    script = Script(20)
    Shapes(script).flow(begin=begin)
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr", chunks=3)).sites
    assert site.bytes_per_second == pytest.approx(200 * 64 * KIB / (20 * (1 - begin)), rel=0.05)


def test_ten_minutes_at_the_end_of_an_hour_are_not_too_young(tmp_path):
    script = Script(3600)
    Shapes(script).flow(begin=5 / 6)
    assert jfr.leaks(script.write(tmp_path / "out.jfr")).sites[0].verdict == "growing"


@pytest.mark.parametrize(
    ("life", "samples", "least", "most"),
    [(2, 12, 0.9, 1), (2, 40, 0.99, 1), (0.05, 100, 0, 0.01), (0.3, 40, 0, 0.02)],
)
def test_the_share_of_sampled_sites_that_are_called_growing(tmp_path, life, samples, least, most):
    script = Script(interval=512 * KIB)
    for site in range(100):
        born = 0.0
        while (born := born + script.random.expovariate(samples / 10)) < 10:
            address = script.malloc(born, KIB, f"Shop.site{site}:1", weight=512.5)
            script.free(born + 10 * life, address)
    sites = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert least <= sum(site.verdict == "growing" for site in sites) / 100 <= most


@pytest.mark.parametrize(("growth", "verdict"), [(10 * MIB, "growing"), (0, "steady")])
def test_a_buffer_whose_reallocs_were_thinned(tmp_path, growth, verdict):
    script = Script(interval=512 * KIB)
    for time in script.every(0.05):
        address = script.malloc(time, int(4 * MIB + growth * time), SITE, weight=50)
        script.free(time + 0.01 * script.random.random() ** 9, address)
    script.malloc(9.999, 4 * MIB + growth * 10, SITE, weight=1)
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert site.verdict == verdict
    assert site.bytes_per_second == pytest.approx(growth, abs=MIB)
    assert site.timeline.live.max() < 10 * site.bytes


def test_a_leak_spread_over_many_stacks_is_judged_as_one(tmp_path):
    script = Script(interval=512 * KIB)
    for number, time in enumerate(script.every(0.2)):
        script.malloc(time, KIB, stack("libdb.so!db_open", f"Shop.path{number}:1"), weight=512.5)
    sites = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert [site.verdict for site in sites] == ["growing"] * 50
    assert sum(site.bytes_per_second for site in sites) == pytest.approx(2.5 * MIB, rel=0.05)


def test_without_a_collection_one_might_free_the_streams(tmp_path):
    script = Script()
    Shapes(script, DEFLATER).flow()
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.verdict, site.cause.name) == ("growing", "zlib streams")
    assert "one might free them" in site.diagnosis.evidence
    script.add(Collection(ticks(8), 1))
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert "not even by a garbage collection" in site.diagnosis.evidence


@pytest.mark.parametrize(
    ("in_use", "cache", "leak"),
    [
        (lambda t: 0, "steady", "steady"),
        (lambda t: t * 128 * KIB, "steady", "growing"),
        (lambda t: t * 1408 * KIB, "growing", "growing"),
        (lambda t: t * 1408 * KIB - (t > 5) * 100 * MIB, "growing", "growing"),
        (lambda t: t // 3 * 3 * 1408 * KIB, "growing", "growing"),
    ],
    ids=["flat", "the leak's", "both", "both, and one large free", "both, in bursts"],
)
def test_growth_that_the_allocator_does_not_share_is_turnover(tmp_path, in_use, cache, leak):
    script = Script()
    Shapes(script, "Shop.cache:1").flow()
    Shapes(script, "Shop.leak:2").flow(count=20)
    for time in script.every(0.5):
        script.add(AllocatorTotals(ticks(time), 500 * MIB + int(in_use(time)), 0))
    sites = by_name(jfr.leaks(script.write(tmp_path / "out.jfr")))
    assert (sites["Shop.cache"].verdict, sites["Shop.leak"].verdict) == (cache, leak)


@pytest.mark.parametrize(("seconds", "verdict"), [(10, "recent"), (1000, "growing")])
def test_the_jvms_own_tables_get_time_to_warm_up(tmp_path, seconds, verdict):
    script = Script(seconds)
    where = stack("libjvm.so!os::malloc", "libjvm.so!SymbolTable::allocate_symbol")
    Shapes(script, where).flow(size=KIB)
    [site] = jfr.leaks(script.write(tmp_path / "out.jfr")).sites
    assert (site.verdict, site.cause.name) == (verdict, "the JVM's symbols")
