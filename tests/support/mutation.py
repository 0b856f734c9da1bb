"""Damages recordings at random, and takes each through everything that reads one."""

import contextlib
import io
import random
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path

import jfr
from jfr.dump.json_lines import JsonEncoder
from jfr.dump.metadata import metadata_json, metadata_text
from jfr.dump.summary import summary_json, summary_text
from jfr.dump.tables import write_csv, write_parquet
from jfr.dump.text import event_text
from jfr.events import agent_events
from jfr.format.declare import declared_type
from jfr.format.header import HEADER_SIZE
from jfr.format.schema import Schema
from jfr.format.types import ANNOTATION, PRIMITIVES
from jfr.read.selection import Period
from tests.support.memory import explain
from tests.support.recordings import (
    START,
    malloc,
    quietly,
    random_queries,
    random_value,
    raw_chunk,
    written,
)

_EXTREMES = [b"\0", b"\x01", b"\x7f", b"\x80", b"\xff" * 4, b"\xff" * 9, b"\0" * 8, b"FLR\0\0\2"]


def seed_recordings() -> list[bytes]:
    return [
        written(random_queries(1, 40), flush_every=7),
        written([*map(malloc, range(200)), jfr.Free(10**6, None, None, 0x1000)], chunk_size=3000),
        *(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("data/*.jfr"))),
    ]


def mutate(rng: random.Random, original: bytes) -> bytes:
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        at = rng.randrange(HEADER_SIZE if rng.random() < 0.1 else len(data) + 1)
        source = rng.randrange(len(original))
        piece = rng.choice([rng.choice(_EXTREMES), original[source : source + rng.randrange(40)]])
        match rng.randrange(12):
            case 0:
                del data[at:]
            case 1:
                data[at:at] = piece
            case 2:
                del data[at : at + len(piece)]
            case 3 | 4 | 5:
                data[at : at + len(piece)] = piece
            case 6 | 7:  # ids in the metadata are digits, and indexes are near their neighbours
                data[at : at + 1] = bytes(
                    (each + rng.randrange(-3, 4)) % 256 for each in data[at:][:1]
                )
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def with_odd_types(rng: random.Random) -> bytes:
    """A well-formed recording in which the types that we know by name have other fields."""
    schema = Schema(map(declared_type, agent_events()))
    types = schema.types
    structs = [name for name, each in types.items() if each.fields and each.supertype != ANNOTATION]
    constants = [name for name in structs if not types[name].is_event]
    for name in rng.sample(structs, 3) + rng.sample(constants, 2):
        fields = list(types[name].fields)
        index = rng.randrange(len(fields))
        odd = rng.choice(
            [
                {"type": rng.choice(PRIMITIVES), "pooled": rng.random() < 0.3},
                {"type": rng.choice(constants), "pooled": True},
                {"array": not fields[index].array},
                {"name": rng.choice(["frames", "name", "type", "event_type", fields[0].name])},
                {"annotations": (rng.choice(list(jfr.Unit)).value,)},
            ]
        )
        fields[index] = replace(fields[index], **odd)
        types[name] = replace(types[name], fields=tuple(fields), simple=rng.random() < 0.5)

    def value(name):
        return random_value(rng, types, jfr.Field("", name), keys=range(5))

    names = ["profiler.Malloc", "profiler.Free", *(n for n in structs if n not in constants)]
    events = [(name, value(name)) for name in names + names[:2] * 5]
    pools = {name: {key: value(name) for key in (1, 2, 3)} for name in (*constants, *PRIMITIVES)}
    return raw_chunk(schema, events, pools) + rng.choice([b"", b"\0"])


def damaged(rng: random.Random, originals: list[bytes]) -> bytes:
    return with_odd_types(rng) if rng.random() < 0.25 else mutate(rng, rng.choice(originals))


def exercise(data: bytes, scratch: Path) -> bool:
    """Whether the data can be read. Anything but a JfrError, or a disagreement, is raised."""
    try:
        recording = quietly(data)
        summary = recording.summary()
    except jfr.JfrError:
        return False
    summary_text(summary, ["file"]), summary_json(summary)
    metadata_text(recording.types().values()), metadata_json(recording.types().values())
    events = list(quietly(data).events())
    assert len(events) == sum(summary.events.values())
    encoder = JsonEncoder()
    for event in islice(events, 0, None, len(events) // 50 + 1):
        event_text(event, None), repr(event)
        with contextlib.suppress(jfr.FormatError):
            encoder.encode(event)
    for name in [*list(summary.events)[:2], *list(summary.events)[2:][-1:]]:
        with contextlib.suppress(jfr.JfrError):  # the name may have become a glob
            recording.columns(name, start=START)
            write_parquet(io.BytesIO(), [recording], [name], Period(), with_type=True)
            write_csv(io.BytesIO(), [recording], [name], Period(), with_type=True)
    with contextlib.suppress(jfr.JfrError):
        recording.to_arrow("*", end=START + timedelta(days=10_000)).validate(full=True)
    jfr.repair(recording, scratch / "repaired.jfr")
    repaired = quietly(scratch / "repaired.jfr").summary()
    assert (repaired.events, repaired.warnings) == (summary.events, ())
    for view in (jfr.leaks, lambda recording: explain([recording])):
        with contextlib.suppress(jfr.JfrError):
            view(recording)
    return True
