"""A new kind of resource is one declaration: the judge and the renderers need no change."""

import base64
import gzip
import io
import json
import re
from dataclasses import dataclass

import pyarrow.parquet as pq
import pytest

import jfr
from jfr.cli.command import build_command
from jfr.events.allocation import Collection
from jfr.events.process import ResidentParts
from jfr.model.history import Description
from jfr.replay.kinds import OTHER_KINDS
from jfr.replay.resource import Resource
from recorder.live.site_screen import _describe
from tests.support.synthetic import KIB, MIB, Script, stack, ticks


@jfr.event("test.FiberStart")
@dataclass
class FiberStart:
    startTime: jfr.Ticks
    eventThread: jfr.Thread
    stackTrace: jfr.StackTrace
    name: str
    fiberId: int
    stackSize: jfr.Bytes
    weight: jfr.Float32


@jfr.event("test.FiberEnd")
@dataclass
class FiberEnd:
    startTime: jfr.Ticks
    eventThread: jfr.Thread
    fiberId: int


@jfr.event("test.LiveFiber")
@dataclass
class LiveFiber(FiberStart):
    allocationTime: jfr.Ticks


FIBERS = Resource(
    name="fiber",
    noun="fiber",
    part="thread_stacks",
    remedy="Join each fiber.",
    taken=("test.FiberStart",),
    given_back=("test.FiberEnd",),
    carried=("test.LiveFiber",),
    key="fiberId",
    size="stackSize",
)
LEAKED = 100 * 4 * 64 * KIB


@pytest.fixture
def declare():
    before = list(OTHER_KINDS)
    yield OTHER_KINDS.append
    OTHER_KINDS[:] = before


def start(script, time, key, where, event=FiberStart, *more):
    main = script.thread("main")
    script.add(event(ticks(time), main, stack(where), "worker", key, 64 * KIB, 4.0, *more))


def end(script, time, key, thread="main"):
    if time < script.seconds:
        script.add(FiberEnd(ticks(time), script.thread(thread), key))


def shop():
    """One fiber in four is sampled. Their ids are also the addresses of blocks from malloc."""
    script = Script(100)
    for key, time in enumerate(script.every(1), 1):
        start(script, time, key, "Shop.leak:1")
        script.free(time + 0.2, script.malloc(time + 0.1, 100, "Shop.scratch:3", address=key))
        start(script, time, 1000 + key, "Shop.pool:2")
        end(script, time + 5, 1000 + key)
        stacks = key * 256 * KIB
        script.add(ResidentParts(ticks(time), stacks + MIB, MIB, 0, stacks, *[0] * 14))
    script.malloc(0, 5000, "Shop.leak:1", address=1001)
    return script


@pytest.fixture
def recording(declare, tmp_path):
    declare(FIBERS)
    return shop().write(tmp_path / "out.jfr", chunks=3)


@pytest.fixture
def jfr_read(recording, capfdbinary):
    """In this process, which has the declaration."""

    def output(*arguments):
        build_command().main([str(recording), *arguments], standalone_mode=False)
        return capfdbinary.readouterr().out

    return output


def test_its_sites_have_weights_verdicts_and_keys_of_their_own(recording):
    report = jfr.leaks(recording)
    assert [(s.kind, s.stack[1].name, s.verdict, s.bytes, s.count) for s in report.sites] == [
        ("fiber", "Shop.leak", "growing", LEAKED, 400),
        ("fiber", "Shop.pool", "steady", LEAKED // 20, 20),
        ("malloc", "Shop.leak", "steady", 5000, 1),
    ]
    leak, pool, _ = report.sites
    assert leak.bytes_low < LEAKED < leak.bytes_high
    assert leak.bytes_per_second == pytest.approx(256 * KIB, rel=0.05)
    assert pool.diagnosis.evidence.startswith("Its fibers are freed and replaced")
    assert "unseen-frees" not in [note.code for note in report.notes]
    assert jfr.allocs(recording).total_bytes == 2 * LEAKED + 5000 + 100 * 100


def test_without_the_declaration_there_are_none(tmp_path):
    assert [site.kind for site in jfr.leaks(shop().write(tmp_path / "a.jfr")).sites] == ["malloc"]


def test_text_and_json(jfr_read, recording):
    text = " ".join(jfr_read("--leaks").decode().split())
    assert text.startswith("Leak: 25.0 MiB in 100.0 s")
    assert "in about 400 fibers of 64.0 KiB, from 100 samples" in text
    assert "Known cause: fibers. Join each fiber." in text
    site = json.loads(jfr_read("--leaks", "--json"))["sites"][0]
    assert (site["kind"], site["verdict"], site["bytes"]) == ("fiber", "growing", LEAKED)
    assert "in 400 fibers" in _describe(jfr.leaks(recording).sites[0]).plain


def test_every_export(jfr_read):
    def export(name):
        return jfr_read("--leaks", f"--{name}", "-")

    assert f"Shop.leak;malloc {LEAKED + 5000}\n" in export("collapsed").decode()
    assert re.search(rf",{LEAKED},400,.*,fiber,growing,", export("csv").decode())
    assert "Shop.leak: 25.0 MiB" in export("flame").decode()
    assert f"400: {LEAKED} " in export("jeprof").decode()
    assert b"Shop.pool" in gzip.decompress(export("pprof"))
    row = pq.read_table(io.BytesIO(export("parquet"))).to_pylist()[0]
    assert (row["kind"], row["bytes"]) == ("fiber", LEAKED)
    packed = re.search(rb"H4sI[\w+/=]+", export("html"))[0]
    page = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert (page["sites"][0]["bytes"], page["sites"][0]["verdict"]) == (LEAKED, "growing")
    assert "Join each fiber." in page["sentences"]


def test_its_site_explains_its_part_of_rss(recording):
    [finding] = jfr.explain_memory(recording).memory.findings
    assert (finding.part, finding.remedy) == ("thread_stacks", "Join each fiber.")
    assert finding.evidence[0] == "Shop.leak:1 holds 25.0 MiB in 400 fibers (growing)."


def test_fleets_and_comparisons(recording, tmp_path):
    shop().write(tmp_path / "other.jfr", pid=2)
    site = jfr.analyze_fleet(tmp_path, jobs=1).sites[0]
    assert (site.noun, site.bytes, site.spread.growing_in) == ("fiber", 2 * LEAKED, 2)
    gone = jfr.leaks(Script(100).write(tmp_path / "fixed.jfr"), base=recording).sites[0]
    assert (gone.noun, gone.change.bytes) == ("fiber", -LEAKED)


def test_it_is_carried_over_rotation(declare, tmp_path):
    declare(FIBERS)
    first, second = Script(10), Script(20)
    for key in (1, 2, 3):
        start(first, key, key, "Shop.leak:1")
        start(second, 10, key, "Shop.leak:1", LiveFiber, ticks(key))
    end(second, 15, 2)
    files = [
        first.write(tmp_path / "0.jfr"),
        second.write(tmp_path / "1.jfr", file_index=1, begin=10),
    ]
    for sources in (files, files[1]):
        [site] = jfr.leaks(sources).sites
        assert (site.samples, site.age) == (2, pytest.approx(18))


def test_it_can_wait_for_collections(declare, tmp_path):
    declare(FIBERS)
    script = Script(100)
    for key, time in enumerate(script.every(0.5), 1):
        start(script, time, key, "Shop.drop:1")
        end(script, (time // 30 + 1) * 30 + 0.1, key)
    for count in (1, 2, 3):
        script.add(Collection(ticks(30 * count), count))
    assert jfr.leaks(script.write(tmp_path / "out.jfr")).sites[0].verdict == "gc-bound"


def test_a_tracker_in_python_gives_weights_too(declare, tmp_path):
    class EvenFibers:
        reserved_bytes = 0

        def read(self, chunk, facts, ledger):
            for event in chunk.events("test.FiberStart"):
                if event.fiberId % 2 == 0 and event.fiberId < 1000:
                    when = event.raw("startTime")
                    origin = event.raw("stackTrace"), event.raw("eventThread")
                    ledger.allocate(event.fiberId, when, event.stackSize, *origin, event.weight)

        def describe(self, keys):
            return Description(part="jvm")

    words = {"name": "even", "noun": "fiber", "part": "thread_stacks"}
    declare(Resource(**words, tracker=EvenFibers, tracked=("test.FiberStart",)))
    site = jfr.leaks(shop().write(tmp_path / "out.jfr")).sites[0]
    assert (site.kind, site.part, site.bytes, site.count) == ("even", "jvm", LEAKED // 2, 200)
