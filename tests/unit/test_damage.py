"""A damaged file gives all that is whole and a warning, or one error. Limits refuse quickly."""

import gzip
import random

import lz4.frame
import pytest

import jfr
from jfr.dump.json_lines import JsonEncoder
from jfr.format.header import HEADER_SIZE, ChunkHeader
from jfr.format.primitives import encode_varint, with_size
from jfr.format.types import STRING_TYPE, Field, Type
from jfr.read import limits
from tests.support import native_test, run
from tests.support.mutation import damaged, exercise, seed_recordings
from tests.support.recordings import event_type, malloc, quietly, raw_chunk, written

TICK = event_type("t.Tick")


def sizes(recording):
    return [event.size - 100 for event in recording.events()]


def event_spans(data):
    """Where each Malloc of an undamaged file begins and ends, found without the C decoder."""
    spans, offset = [], 0
    while offset < len(data):
        if data.startswith(b"FLR\0", offset):
            offset += HEADER_SIZE
        size = data[offset] if data[offset] < 0x80 else data[offset] - 0x80 + 128 * data[offset + 1]
        if data[offset] < 0x80 and data[offset + 1] > 1:
            spans.append((offset, offset + size))
        offset += size
    return spans


def test_a_cut_at_any_byte_gives_exactly_the_whole_events():
    data = written(map(malloc, range(12)), flush_every=3, chunk_size=2250)
    spans = event_spans(data)
    boundaries = [chunk.region.offset for chunk in jfr.open(data).chunks()]
    assert len(spans) == 12
    assert len(boundaries) > 1
    for cut in range(min(len(data), 2 * boundaries[1] + 50)):
        whole = [index for index, (_, end) in enumerate(spans) if end <= cut]
        try:
            recording = quietly(data[:cut])
            assert sizes(recording) == whole, cut
        except jfr.FormatError:
            assert not whole, cut
        else:
            assert not recording.summary().complete
            assert bool(recording.warnings) == (cut not in boundaries), cut


def test_after_a_size_of_zero_reading_goes_on_at_the_next_checkpoint():
    data = bytearray(written(map(malloc, range(10)), flush_every=5))
    offset, _ = event_spans(data)[2]
    data[offset] = 0
    with pytest.warns(jfr.DamageWarning, match=f"at offset {offset}: .*impossible size") as caught:
        recording = jfr.open(bytes(data))
        assert sizes(recording) == sizes(recording) == [0, 1, 5, 6, 7, 8, 9]
    assert len(caught) == 1


@pytest.mark.parametrize("bad", [with_size(b"\x7e\1"), ("t.Tick", b""), ("t.Tick", b"\1\1")])
def test_an_event_that_contradicts_the_metadata_is_skipped_and_counted(bad):
    recording = quietly(raw_chunk([TICK], [("t.Tick", [1]), bad, bad, ("t.Tick", [2])]))
    assert [event.raw("startTime") for event in recording.events()] == [1, 2]
    assert ["skipped 2 events" in each.problem for each in recording.warnings] == [True]


@pytest.mark.parametrize(
    "wrong",
    [
        {"size": 0},
        {"size": -5},
        {"size": 1 << 40},
        {"metadata": 0},
        {"checkpoint": 0},
        {"checkpoint": 70},
    ],
    ids=str,
)
def test_a_wrong_header_loses_nothing(wrong):
    data = written(map(malloc, range(10)), flush_every=3)
    header = ChunkHeader.parse(data[:HEADER_SIZE])._replace(**wrong)
    recording = quietly(header.build() + data[HEADER_SIZE:] + data)
    assert [event.eventThread.javaName for event in recording.events()] == ["main"] * 20
    assert len(recording.warnings) == 1


def test_a_cut_file_with_another_after_it():
    data = written(map(malloc, range(10)), flush_every=3)
    recording = quietly(data[: event_spans(data)[7][0] + 2] + data)
    assert sizes(recording) == [*range(7), *range(10)]
    assert len(recording.warnings) == 1


def test_half_a_flush_is_left_out_since_it_may_lack_the_frees_of_its_blocks(tmp_path):
    with jfr.Writer(tmp_path / "out.jfr") as writer:
        writer.write(malloc(0))
        writer.flush()
        header = (tmp_path / "out.jfr").read_bytes()[:HEADER_SIZE]
        writer.write(malloc(1))
    recording = quietly(header + (tmp_path / "out.jfr").read_bytes()[HEADER_SIZE:-3])
    assert sizes(recording) == [0]
    assert [each.unflushed for each in recording.warnings] == [True]


@pytest.mark.parametrize("which", [1, -1], ids=["in the middle", "at the end"])
@pytest.mark.parametrize("garbage", [b"X", bytes(HEADER_SIZE)], ids=["a byte", "zeros"])
def test_a_chunk_with_a_lost_header_does_not_pass_for_half_a_flush(which, garbage):
    data = bytearray(written(map(malloc, range(3)), chunk_size=1))
    offset = list(jfr.open(bytes(data)).chunks())[which].region.offset
    data[offset : offset + len(garbage)] = garbage
    recording = quietly(bytes(data))
    assert sizes(recording) == ([0, 2] if which == 1 else [0, 1])
    assert [(each.offset, each.unflushed) for each in recording.warnings] == [(offset, False)]


def test_trailing_zeros_are_damage():
    recording = quietly(written([malloc(0)]) + bytes(4096))
    assert sizes(recording) == [0]
    assert [each.unflushed for each in recording.warnings] == [False]


@pytest.mark.parametrize("pack", [gzip.compress, lz4.frame.compress])
def test_cut_compressed_data_gives_what_it_holds(pack):
    packed = pack(written(map(malloc, range(12_000)), flush_every=500))
    recording = quietly(packed[: len(packed) * 3 // 4])
    found = recording.columns("Malloc", ["size"])["size"].tolist()
    assert len(found) > 5000
    assert found == list(range(100, 100 + len(found)))
    assert "data is cut or damaged" in recording.warnings[0].problem


def test_a_file_that_shrinks_while_it_is_read(tmp_path):
    path = tmp_path / "out.jfr"
    path.write_bytes(written(map(malloc, range(10))))
    [chunk] = jfr.open(path).chunks()
    path.write_bytes(b"")
    with pytest.raises(jfr.FormatError, match="shrank"):
        chunk.counts()


def test_a_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1 << 20)
    bomb = gzip.compress(written([])) + gzip.compress(bytes(1 << 24)) * 1000
    with pytest.raises(jfr.FormatError, match="expands to over 100 times"):
        jfr.open(bomb)


@pytest.mark.parametrize(
    ("fields", "encoded"),
    [
        ([Field("a", "long", array=True)], encode_varint(1 << 60)),
        ([Field("a", STRING_TYPE)], b"\3" + encode_varint(1 << 60)),
        ([Field("a", "t.Empty", array=True)], b"\5" + bytes(5)),
        ([Field("a", "t.Endless")], b"\0"),
        ([Field("a", "t.Tree")], b"\1" * 5000 + b"\0"),
    ],
    ids=["array", "string", "empty structs", "endless struct", "deep nesting"],
)
def test_no_length_or_nesting_in_a_file_is_trusted(fields, encoded):
    types = [
        Type("t.Empty"),
        Type("t.Endless", (Field("inner", "t.Endless"),)),
        Type("t.Tree", (Field("children", "t.Tree", array=True),)),
        event_type("t.A", *fields),
    ]
    recording = quietly(raw_chunk(types, [("t.A", b"\0" + encoded)]))
    assert list(recording.events()) == []
    assert len(recording.warnings) == 1


def test_metadata_that_nests_too_deeply_is_an_error_and_no_warning(recwarn):
    metadata = with_size(bytes(4) + b"\1\1" + b"\0\0\1" * 5000 + bytes(3))
    with pytest.raises(jfr.FormatError, match=r"offset 0: .*no usable metadata"):
        jfr.open(raw_chunk([], metadata=metadata)).counts()
    assert not recwarn


@pytest.mark.parametrize("length", [60, 5000], ids=["multiplying", "deep"])
def test_constants_that_grow_without_bound_are_refused_as_json(length):
    node = Type("t.Node", (Field("left", "t.Node", True), Field("right", "t.Node", True)))
    pools = {"t.Node": {key: (key + 1, key + 1) for key in range(length)}}
    types = [node, event_type("t.A", Field("root", "t.Node", True))]
    [event] = jfr.open(raw_chunk(types, [("t.A", (0, 0))], pools)).events()
    with pytest.raises(jfr.FormatError, match="too many or nest too deeply"):
        JsonEncoder().encode(event)


def test_repair_never_touches_its_source_and_leaves_nothing_half_done(tmp_path):
    source, link, target = tmp_path / "in.jfr", tmp_path / "link.jfr", tmp_path / "out.jfr"
    source.write_bytes(written([malloc(0)])[:100])
    link.symlink_to(source)
    target.write_text("earlier")
    with pytest.raises(jfr.JfrError, match="is the recording itself"):
        jfr.repair(source, link)
    with pytest.raises(jfr.FormatError):
        jfr.repair(source, target)
    assert target.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [source, link, target]


def test_a_repaired_file_is_sound_but_does_not_claim_to_be_complete(tmp_path):
    data = written(map(malloc, range(10)), flush_every=3)
    jfr.repair(quietly(data[: event_spans(data)[7][1] - 1]), tmp_path / "out.jfr")
    repaired = jfr.open(tmp_path / "out.jfr")
    assert sizes(repaired) == list(range(7))
    assert (repaired.warnings, repaired.summary().complete) == ([], False)


def test_random_damage_raises_nothing_but_our_errors(tmp_path):
    rng, originals = random.Random(1), seed_recordings()
    readable = [exercise(damaged(rng, originals), tmp_path) for _ in range(60)]
    assert 10 < sum(readable) < 60


def test_a_short_fuzz_run_of_the_decoder(tmp_path):
    fuzzer = native_test("fuzz_decoder", "decode/events.c", "decode/values.c", sanitizer="fuzzer")
    assert "Done 5000 runs" in run([fuzzer, "-runs=5000", "-seed=1"], cwd=tmp_path).stderr
