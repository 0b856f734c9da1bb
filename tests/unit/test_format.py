"""The construct schemas, and the declaration of event types."""

import pickle
import random
from dataclasses import dataclass, make_dataclass
from datetime import datetime, timedelta

import pytest

import jfr
from jfr.errors import DeclarationError
from jfr.events import agent_events
from jfr.format.declare import declared_type
from jfr.format.header import HEADER_SIZE, ChunkHeader, Clock
from jfr.format.layout import CHUNK_HEADER, METADATA_EVENT
from jfr.format.primitives import LONG, UNSIGNED, with_size
from jfr.format.schema import Schema
from jfr.format.text import decode_utf8, printable
from jfr.format.times import instant_maker, iso_instant
from tests.support.recordings import START, Query, raw_chunk


@pytest.mark.parametrize(
    ("value", "encoded"),
    [
        (0, "00"),
        (127, "7f"),
        (128, "8001"),
        (2**56 - 1, "ffffffffffffff7f"),
        (2**56, "808080808080808001"),
        (-(2**63), "808080808080808080"),
        (-1, "ffffffffffffffffff"),
    ],
)
def test_the_ninth_byte_of_a_varint_holds_eight_bits(value, encoded):
    assert LONG.build(value).hex() == encoded
    assert LONG.parse(bytes.fromhex(encoded)) == value


@pytest.mark.parametrize("length", [0, 126, 127, 128, 16381, 16382, 16383])
def test_an_events_size_counts_itself(length):
    event = with_size(bytes(length))
    assert UNSIGNED.parse(event) == len(event)


def test_the_readers_header_is_the_construct_header():
    encoded = b"FLR\0" + random.Random(1).randbytes(HEADER_SIZE - 4)
    reference = CHUNK_HEADER.parse(encoded)
    assert CHUNK_HEADER.sizeof() == HEADER_SIZE
    assert ChunkHeader.parse(encoded)._asdict() == {n: reference[n] for n in ChunkHeader._fields}


def test_metadata_gives_back_every_type_that_was_declared():
    declared = [declared_type(each) for each in (*agent_events(), Query)]
    schema = Schema(declared)
    assert jfr.open(raw_chunk(declared)).types() == schema.types
    assert "profiler.Malloc" in METADATA_EVENT.parse(schema.metadata_event()).strings


def test_a_declaration_carries_labels_categories_and_units():
    query = declared_type(Query)
    assert (query.label, query.description) == ("SQL Query", "Run")
    assert query.category == ("Shop", "Database")
    assert (query.field("sql").label, query.field("hitRate").label) == ("Statement", "Hit Rate")
    assert query.field("received").unit is jfr.Unit.BYTES
    assert (query.field("shard").type, query.field("eventThread").pooled) == ("int", True)


def test_malloc_and_free_have_the_documented_fields():
    common = ["startTime", "eventThread", "stackTrace", "address"]
    malloc, free = declared_type(jfr.Malloc), declared_type(jfr.Free)
    assert [each.name for each in malloc.fields] == [
        *common,
        "size",
        "restLength",
        "weight",
        "estimatedSize",
    ]
    assert [each.name for each in free.fields] == common
    assert malloc.category == free.category == ("Java Virtual Machine", "Native Memory")
    assert (malloc.label, free.label) == ("malloc", "free")
    assert (malloc.field("weight").type, malloc.field("weight").label) == ("float", "Sample weight")


@pytest.mark.parametrize(
    ("name", "fields", "complaint"),
    [
        ("my event", [("startTime", datetime)], "no Java name"),
        ("a.B", [("count", int)], "must start with the field 'startTime"),
        ("a.B", [("startTime", datetime), ("x", int), ("duration", timedelta)], "follows start"),
        ("a.B", [("startTime", datetime), ("x", dict)], "B.x has a type that JFR cannot hold"),
        ("a.B", [("startTime", datetime), ("x", list[list[int]])], "cannot hold"),
        ("a.B", [("startTime", datetime), ("x", int | str)], "cannot hold"),
    ],
)
def test_a_wrong_declaration_says_what_to_change(name, fields, complaint):
    with pytest.raises(DeclarationError, match=complaint):
        jfr.event(name)(make_dataclass("B", fields))


def test_a_subclass_is_not_taken_for_its_declared_parent():
    @dataclass(frozen=True)
    class Wider(jfr.Free):
        extra: int

    with pytest.raises(DeclarationError, match="declare it with"):
        declared_type(Wider)


def test_the_jvms_own_utf8_is_understood():
    assert decode_utf8(b"a\xc0\x80\xed\xa0\xbd\xed\xb8\x80") == "a\0😀"
    assert decode_utf8(b"a\xffb") == "a\ufffdb"


def test_printable_text_cannot_steer_a_terminal():
    assert printable("é\x1b[2J\n\x9b\u202e") == "é\\x1b[2J\\n\\x9b\\u202e"


def test_times_keep_their_nanoseconds_and_are_still_datetimes():
    instant = pickle.loads(pickle.dumps(jfr.Instant.from_nanos(1_741_064_767_000_001_999)))
    assert instant == START + timedelta(microseconds=1)
    assert iso_instant(instant) == "2025-03-04T05:06:07.000001999Z"
    assert pickle.loads(pickle.dumps(jfr.Duration.from_nanos(-1))).nanos == -1


def test_instants_are_right_in_any_year_and_in_any_order():
    rng, made = random.Random(1), instant_maker(int)
    for _ in range(500):
        near = rng.randrange(-62 * 10**18, 250 * 10**18)
        for nanos in (near + rng.randrange(2 * 10**9) for _ in range(4)):
            moment = datetime(1970, 1, 1, tzinfo=START.tzinfo) + timedelta(0, 0, nanos // 1000)
            for each in made(nanos), jfr.Instant.from_nanos(nanos):
                assert (each, each.nanosecond, each.fold) == (moment, nanos % 1000, 0)
    assert made(10**30) is None and (made(1999) + timedelta(1)).nanosecond == 0


@pytest.mark.parametrize("ticks_per_second", [10**9, 2_593_906_000, 24_000_000, 1000])
def test_ticks_at_finds_the_first_stamp_of_a_moment(ticks_per_second):
    clock, moment = Clock(10**18, 12345, ticks_per_second), 10**18 + 987_654_321
    ticks = clock.ticks_at(moment)
    assert clock.epoch_nanos(ticks - 1) < moment <= clock.epoch_nanos(ticks)


def test_every_public_name_can_be_imported():
    assert set(jfr.__all__) == set(jfr._HOMES)
    assert all(callable(getattr(jfr, name)) for name in jfr.__all__)
