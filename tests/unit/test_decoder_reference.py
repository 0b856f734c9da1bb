"""The C decoder against the construct reference, on random types, values and damage."""

import io
import random

import construct as cs
import pytest

import jfr
from jfr.format.codec import Codec
from jfr.format.schema import Schema
from jfr.format.text import PooledString
from jfr.format.types import PRIMITIVES, Field, Type
from jfr.read import region
from jfr.read.decoder import Decoder
from tests.support import native_test, run
from tests.support.recordings import event_type, random_value, raw_chunk

SEEDS = range(25)


def random_types(rng):
    names, types = list(PRIMITIVES), []
    for number in range(5):
        fields = [
            Field(f"f{index}", rng.choice(names), rng.random() < 0.15, rng.random() < 0.2)
            for index in range(rng.randrange(1, 6))
        ]
        if number < 3:
            types.append(Type(f"t.Struct{number}", tuple(fields)))
            names.append(types[-1].name)
        else:
            types.append(event_type(f"t.Event{number}", *fields))
    return types


def comparable(value):
    if isinstance(value, (list, tuple)) and not isinstance(value, PooledString):
        return [comparable(each) for each in value]
    return repr(value) if isinstance(value, float) else value


@pytest.mark.parametrize("seed", SEEDS)
def test_events_and_columns_equal_what_construct_built(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(region, "WINDOW_BYTES", rng.choice([1, 50, 1000, 1 << 19]))
    declared = random_types(rng)
    types = Schema(declared).types
    names = [rng.choice(declared[3:]).name for _ in range(40)]
    events = [(name, random_value(rng, types, Field("", name))) for name in names]
    [chunk] = jfr.open(raw_chunk(declared, events)).chunks()

    assert [(e.jfr_type.name, tuple(map(e.raw, e))) for e in chunk.events()] == events
    rows = {name: [] for name in names}
    for batch in chunk.batches(dict.fromkeys(names)):
        for name, columns in batch.items():
            rows[name] += zip(*map(columns.values, columns.fields), strict=True)
    assert rows == {name: [values for n, values in events if n == name] for name in names}
    assert chunk.counts() == {name: names.count(name) for name in names}


@pytest.mark.parametrize("seed", SEEDS)
def test_both_make_the_same_of_damaged_bytes(seed):
    rng = random.Random(seed)
    types = Schema(random_types(rng)).types
    field, decoder = Field("", "t.Event4"), Decoder(types.values())
    reference = Codec(types).of(field.type)
    for _ in range(60):
        data = bytearray(reference.build(random_value(rng, types, field)))
        data[rng.randrange(len(data))] = rng.choice([0, 1, 4, 5, 0x80, 0xFF, rng.randrange(256)])
        try:
            expected = reference.parse_stream(io.BytesIO(data))
        except (cs.ConstructError, OverflowError):
            with pytest.raises(jfr.FormatError):
                decoder.decode(field, bytes(data))
        else:
            assert comparable(decoder.decode(field, bytes(data))) == comparable(expected)


def test_varints_are_skipped_as_they_are_read():
    assert run([native_test("skip_varints")]).stdout == "they agree\n"
