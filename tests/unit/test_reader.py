"""Sources, filters, constants, and the traps in files from other producers."""

import gzip
import io
import os
import threading
import zipfile
from datetime import timedelta

import lz4.frame
import pytest

import jfr
from jfr.format.text import PooledString
from jfr.format.types import STRING_TYPE, Annotation, Field, Type
from tests.support import cannot_run_here
from tests.support.recordings import (
    CORPUS,
    START,
    event_type,
    malloc,
    random_queries,
    raw_chunk,
    written,
)

DATA = written(map(malloc, range(50)))
COUNTS = {"profiler.Malloc": 50}


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README", "not a recording")
        archive.writestr("folder/any name", data)
    return file.getvalue()


PACKERS = {"plain": bytes, "gzip": gzip.compress, "zip": zipped, "lz4": lz4.frame.compress}


@pytest.mark.parametrize("packing", PACKERS)
def test_every_packing_from_every_kind_of_source(packing, tmp_path):
    packed, path, pipe = PACKERS[packing](DATA), tmp_path / "out.jfr", tmp_path / "pipe"
    path.write_bytes(packed)
    after_prefix = io.BytesIO(b"prefix" + packed)
    after_prefix.seek(6)
    with path.open("rb") as file:
        for source in (path, str(path), packed, file, after_prefix):
            with jfr.open(source) as recording:
                assert recording.counts() == COUNTS
        assert not file.closed
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=(packed,)).start()
    assert jfr.open(pipe).counts() == COUNTS


@pytest.mark.parametrize("packing", ["plain", "gzip", "lz4"])
def test_joined_files_are_one_recording(packing):
    assert jfr.open(PACKERS[packing](DATA) * 2).counts() == {"profiler.Malloc": 100}


def test_a_folder_is_read_in_order_of_name_and_a_bad_member_is_named(tmp_path):
    (tmp_path / "2025_02.jfr").write_bytes(written([malloc(2)]))
    (tmp_path / "2025_01.jfr").write_bytes(written([malloc(1)]))
    (tmp_path / "2025_03.jfr").write_bytes(b"")
    (tmp_path / "notes.txt").write_text("ignored")
    with pytest.warns(jfr.DamageWarning, match=r"2025_03\.jfr is empty"):
        assert [event.size for event in jfr.open(tmp_path).events()] == [101, 102]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is empty"),
        (b"hello, world", "not a JFR recording"),
        (b"FLR\0\0\0\0\x09" + bytes(99), r"format 0\.9"),
        (b"FLR\0\0\3\0\0" + bytes(99), r"format 3\.0"),
        (DATA[:30], "cut at offset 30"),
        (gzip.compress(b"hello, world"), "gzip file with no JFR recording"),
        (zipped(b"hello"), "zip file with no JFR recording"),
        (zipped(DATA)[:-40], "cannot unpack .* as zip"),
    ],
    ids=range(8),
)
def test_what_is_no_recording_is_refused_when_it_is_opened(content, complaint):
    with pytest.raises(jfr.FormatError, match=complaint):
        jfr.open(content)


def test_sources_that_cannot_be_read(tmp_path):
    for source, complaint in [
        (tmp_path / "missing.jfr", "No such file"),
        (tmp_path, r"no \.jfr file"),
        (io.StringIO("FLR"), "binary mode"),
        ("/dev/zero", "not a JFR recording"),
    ]:
        with pytest.raises(jfr.JfrError, match=complaint):
            jfr.open(source)


def test_events_outlive_their_file(tmp_path):
    (tmp_path / "out.jfr").write_bytes(DATA)
    with jfr.open(tmp_path / "out.jfr") as recording:
        event = next(recording.events())
    assert event.stackTrace.frames[1].method.type.name == "com/example/Cache"
    with pytest.raises(AttributeError, match="no field 'bytes'; it has startTime"):
        _ = event.bytes
    with pytest.raises(jfr.JfrError, match="is closed"):
        recording.counts()


def test_filters_by_type_and_time():
    recording = jfr.open(written([*map(malloc, range(50)), *random_queries(0, 3)], chunk_size=500))
    assert len(list(recording.events("com.*"))) == len(list(recording.events("Query"))) == 3
    assert len(list(recording.events("Query", "*.Mal?oc"))) == 53
    period = {
        "start": START + timedelta(microseconds=10),
        "end": START + timedelta(microseconds=13),
    }
    assert [event.size for event in recording.events("Malloc", **period)] == [110, 111, 112]
    assert recording.columns("Malloc", ["size"], **period)["size"].tolist() == [110, 111, 112]


def test_each_chunk_has_its_own_ids_fields_and_clock():
    one, two = Field("one", "long"), Field("two", "int")
    first = raw_chunk([event_type("t.A", one, two), event_type("t.B")], [("t.A", (1000, 1, 2))])
    second = raw_chunk(
        [event_type("t.B"), event_type("t.A", two, one)],
        [("t.A", (1000, 20, 10))],
        ticks_per_second=100,
        start_ticks=900,
    )
    assert [(e.startTime - START, e.one, e.two) for e in jfr.open(first + second).events()] == [
        (timedelta(microseconds=1), 1, 2),
        (timedelta(seconds=1), 10, 20),
    ]


def test_constants_may_be_missing_or_refer_to_themselves():
    node = Type("t.Node", (Field("name", STRING_TYPE), Field("parent", "t.Node", pooled=True)))
    event = event_type("t.A", Field("node", "t.Node", pooled=True), Field("text", STRING_TYPE))
    pools = {
        "t.Node": {-1: (PooledString(-(2**63)), -1)},
        STRING_TYPE: {-(2**63): "pooled", 3: PooledString(3)},
    }
    rows = [(0, -1, PooledString(3)), (0, 77, PooledString(77))]
    looped, missing = jfr.open(raw_chunk([node, event], [("t.A", r) for r in rows], pools)).events()
    assert (looped.node.name, looped.text) == ("pooled", None)
    assert looped.node.parent.parent is looped.node
    assert (missing.node, missing.text) == (None, None)


def test_latin1_char_arrays_and_unsigned_numbers():
    unsigned = (Annotation("jdk.jfr.Unsigned"),)
    fields = Field("a", STRING_TYPE), Field("b", STRING_TYPE), Field("c", "char")
    event = event_type("t.A", *fields, Field("d", "byte", annotations=unsigned))
    encoded = b"\0" + b"\5\1\xe9" + b"\4\2\xbd\xb0\x03\x80\xbc\x03" + b"\xe9\x01" + b"\xff"
    [record] = jfr.open(raw_chunk([event], [("t.A", encoded)])).events()
    assert (record.a, record.b, record.c, record.d) == ("é", "😀", "é", 255)


def test_progress_rises_to_the_end_of_the_file():
    data, seen = written(map(malloc, range(500)), chunk_size=5000), []
    jfr.open(data, on_progress=lambda done, total: seen.append((done, total))).counts()
    assert seen == sorted(seen)
    assert len(seen) > 1
    assert seen[-1] == (len(data), len(data))


def test_public_recordings_match_their_counts(tmp_path):
    if not CORPUS.is_dir():
        cannot_run_here("there is no corpus of public recordings in ../shared")
    for path in sorted([*CORPUS.glob("*.jfr"), *CORPUS.glob("*.jfr.gz")]):
        counts = path.with_name(f"{path.name}.counts.tsv")
        if not counts.exists():  # Format 0.9, which is compared with JMC's reading of it.
            continue
        rows = [line.split("\t") for line in counts.read_text().splitlines()]
        expected = {name: int(count) for name, count in rows if count.isdigit()}
        recording = jfr.open(path)
        summary = recording.summary()
        assert (summary.events, summary.complete) == (expected, True), path.name
        assert sum(1 for _ in recording.events()) == sum(expected.values())
        jfr.repair(recording, tmp_path / "copy.jfr")
        assert jfr.open(tmp_path / "copy.jfr").counts() == expected
