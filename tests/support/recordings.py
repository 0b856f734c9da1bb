"""Sample events for the writer, and chunks that are put together byte by byte."""

import io
import math
import random
import struct
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Annotated

import jfr
from jfr.format.codec import Codec
from jfr.format.header import HEADER_SIZE, ChunkHeader
from jfr.format.parts import checkpoint_event
from jfr.format.primitives import encode_varint, with_size
from jfr.format.schema import Schema
from jfr.format.text import PooledString
from jfr.format.types import EVENT, INTEGER_BITS, Field, Type, Unit
from tools import ROOT

START = datetime(2025, 3, 4, 5, 6, 7, tzinfo=timezone.utc)
START_NANOS = 1_741_064_767 * 10**9
MAIN = jfr.Thread("java", 41, "main", 1)
STACK = jfr.StackTrace(
    (
        jfr.Frame("libc.so.6", "malloc", type="Native", loader="ab12"),
        jfr.Frame("com.example.Cache", "put", 42, "JIT compiled", "(I)V", 7, modifiers=1),
    )
)
TEXTS = ["", "plain", "Grüße", "日本語", "😀 \0 \t\n\"'\\", "\x1b[31m=1+1", "x" * 300]
CORPUS = ROOT.parent / "shared" / "jfr-corpus"


@jfr.event("com.example.Query", label="SQL Query", category=("Shop", "Database"), description="Run")
@dataclass(frozen=True)
class Query:
    startTime: datetime
    duration: timedelta
    eventThread: jfr.Thread | None
    stackTrace: jfr.StackTrace | None
    sql: Annotated[str | None, jfr.Label("Statement", "As it was sent")]
    rows: int
    shard: jfr.Int32
    received: jfr.Bytes
    buffer: jfr.Address
    hitRate: jfr.Percentage
    cost: jfr.Float32
    cached: bool
    deadline: Annotated[datetime, jfr.Unit.EPOCH_MILLIS]
    timeout: Annotated[timedelta, jfr.Unit.MILLISECONDS]


def random_integer(rng, bits=64):
    """Every length of varint is as likely, and so are the numbers at its edges."""
    edge = 1 << rng.randrange(bits)
    value = rng.choice([edge - 1, edge, rng.randrange(edge), -edge, -1]) % (1 << bits)
    return value - (value >> (bits - 1) << bits)


def random_float32(rng):
    value = rng.choice([0.0, -1.5, math.pi, rng.uniform(-1e30, 1e30), rng.random()])
    return struct.unpack("f", struct.pack("f", value))[0]


def random_value(rng, types, field, keys=()):
    """A raw value. Keys are any numbers, or are drawn from `keys`."""
    if field.array:
        element = Field("", field.type, field.pooled)
        return [random_value(rng, types, element, keys) for _ in range(rng.randrange(4))]
    if field.pooled and keys:
        return rng.choice(keys)
    if field.pooled or field.type in INTEGER_BITS:
        return random_integer(rng, 64 if field.pooled else INTEGER_BITS[field.type])
    choices = {
        "boolean": [0, 1],
        "char": [0, 0x7F, 0xD800, 0xFFFF],
        "float": [random_float32(rng), float("inf")],
        "double": [rng.random(), -1e300],
        "java.lang.String": [
            None,
            *TEXTS,
            "\ud800 alone",
            PooledString(rng.choice(keys or [-1, 1 << 40])),
        ],
    }
    if field.type in choices:
        return rng.choice(choices[field.type])
    return tuple(random_value(rng, types, each, keys) for each in types[field.type].fields)


def random_stack(rng):
    def frame():
        number = rng.randrange(30)
        if number < 8:
            return jfr.Frame(f"lib{number}.so.1", f"f{number}", type=rng.choice(["Native", "C++"]))
        kind = rng.choice(["Interpreted", "JIT compiled", "Inlined"])
        return jfr.Frame(f"p.q.Ü{number % 5}", f"m{number}", number * 9, kind, "(J)I", number)

    return jfr.StackTrace(tuple(frame() for _ in range(rng.randrange(1, 6))), rng.random() < 0.2)


def random_queries(seed, count):
    """Events in order of time, each at a time of its own."""
    rng = random.Random(seed)
    threads = [None, MAIN, jfr.Thread("wörker", 42, "Wörker 😀", 7)]
    stacks = [None, *(random_stack(rng) for _ in range(8))]
    return [
        Query(
            startTime=jfr.Instant.from_nanos(START_NANOS + index * 10**6 + rng.randrange(10**6)),
            duration=jfr.Duration.from_nanos(rng.randrange(10**6)),
            eventThread=rng.choice(threads),
            stackTrace=rng.choice(stacks),
            sql=rng.choice([None, *TEXTS]),
            rows=random_integer(rng),
            shard=random_integer(rng, 32),
            received=rng.randrange(1 << 40),
            buffer=rng.randrange(1 << 47),
            hitRate=rng.random(),
            cost=random_float32(rng),
            cached=rng.random() < 0.5,
            deadline=START + timedelta(milliseconds=rng.randrange(10**9)),
            timeout=timedelta(milliseconds=rng.randrange(10**6)),
        )
        for index in range(count)
    ]


def as_query(record):
    values = dict(record)
    values["eventThread"] = jfr.thread_of(record.eventThread)
    values["stackTrace"] = jfr.stack_of(record.stackTrace)
    return Query(**values)


def malloc(index):
    return jfr.Malloc(index * 1000, MAIN, STACK, 0x1000 + index * 16, 100 + index, 2.0, 200)


def written(events, *, flush_every=None, **options):
    """The bytes of a finished recording."""
    file = io.BytesIO()
    with jfr.Writer(file, **{"start": START} | options) as writer:
        for count, event in enumerate(events, 1):
            writer.write(event)
            if flush_every and count % flush_every == 0:
                writer.flush()
    return file.getvalue()


def save(path: Path, events, **options) -> Path:
    path.write_bytes(written(events, **options))
    return path


def quietly(source):
    """A recording whose damage is only collected in `warnings`."""
    return jfr.open(source, on_damage=lambda warning: None)


def event_type(name, *fields):
    return Type(name, (Field("startTime", "long", annotations=(Unit.TICKS.value,)), *fields), EVENT)


def raw_chunk(types, events=(), pools=None, metadata=None, **header):
    """A chunk as no writer of ours would make it.

    An event is bytes, or a type's name and raw values. `pools` has raw values, or bytes, by type
    name and key. `header` overrides the header's fields.
    """
    schema = types if isinstance(types, Schema) else Schema(types)
    codec = Codec(schema.types)

    def encode(name, value):
        return value if isinstance(value, bytes) else codec.of(name).build(value)

    def sized(name, values):
        return with_size(encode_varint(schema.types[name].id) + encode(name, values))

    body = metadata or schema.metadata_event()
    body += b"".join(each if isinstance(each, bytes) else sized(*each) for each in events)
    checkpoint = HEADER_SIZE + len(body)
    encoded = {
        schema.types[name].id: {key: encode(name, value) for key, value in pool.items()}
        for name, pool in (pools or {}).items()
    }
    body += checkpoint_event(encoded, 0, 0)
    size = HEADER_SIZE + len(body)
    usual = ChunkHeader(2, 1, size, checkpoint, HEADER_SIZE, START_NANOS, 10**9, 0, 10**9, 0, 3)
    return usual._replace(**header).build() + body
