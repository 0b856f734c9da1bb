"""A small recording of format 0.9, and the comparison of such files with JMC's parser."""

import json
import math
import struct
from collections import Counter
from datetime import timedelta

import jfr
from jfr.format.times import exact_nanos
from jfr.read.paths import java_name
from tests.support.readers import jmc_events

BOOLEAN, U1, U2, U4, U8, FLOAT, UTF8, CHARS, STRUCTS = 0, 2, 4, 6, 8, 9, 11, 12, 15
THREAD, JAVA_THREAD, STACK, CLASS, METHOD, SYMBOL, FRAME_TYPE = 7, 8, 9, 10, 32, 33, 34


def pack(form, *values):
    return struct.pack(f">{form}", *values)


def text(*strings):
    return b"".join(pack("H", len(each.encode())) + each.encode() for each in strings)


def many(items):
    items = list(items)
    return pack("i", len(items)) + b"".join(items)


def event(type_id, body):
    return pack("2i", len(body) + 8, type_id) + body


def value(name, storage, content=0, inner=0):
    return text(name, name, "") + pack("2B3i", 0, storage, content, inner, 0)


def metadata(start_millis, last_checkpoint):
    structs = [
        [value("name", UTF8)],
        [value("thread", U4, THREAD), value("group", U4, 99)],
        [value("loaderClass", U8, CLASS), value("name", U8, SYMBOL), value("modifiers", U2)],
        [
            *(value("class", U8, CLASS), value("name", U8, SYMBOL), value("signature", U8, SYMBOL)),
            *(value("modifiers", U2), value("hidden", BOOLEAN)),
        ],
        [
            value("method", U8, METHOD),
            value("line", U4),
            value("bci", U4),
            value("type", U1, FRAME_TYPE),
        ],
        [value("truncated", BOOLEAN), value("frames", STRUCTS, 0, 4)],
        [value("klass", U8, CLASS), value("note", CHARS), value("share", FLOAT, 11)],
        [value("parent", U4, 99), value("name", UTF8)],
    ]
    pools = [
        *(
            (THREAD, "Thread", U4, 0),
            (JAVA_THREAD, "JavaThread", U8, 1),
            (99, "ThreadGroup", U4, 7),
        ),
        *((CLASS, "Class", U8, 2), (METHOD, "Method", U8, 3), (STACK, "StackTrace", U8, 5)),
        *((SYMBOL, "UTF8", U8, 0), (FRAME_TYPE, "FrameType", U1, 0)),
    ]
    enter = (
        pack("i", 20) + text("Blocked", "", "java/monitor_enter") + pack("4?2i", 1, 1, 1, 0, 6, 0)
    )
    producer = pack("i", 1) + text("JVM", "", "http://www.oracle.com/hotspot/jvm/") + many([])
    producer += many(map(many, structs)) + many([enter])
    producer += many(pack("i", id_) + text(n, n) + pack("Bi", key, at) for id_, n, key, at in pools)
    clock = pack("5q", start_millis, start_millis + 5000, 100, 2_000_000, last_checkpoint)
    return event(0, many([producer]) + clock + text("en") + pack("i", 0))


def checkpoint(ticks, previous, thread_name, class_name):
    names = {1: class_name, 2: "checkout", 3: "()V"}
    pools = {
        THREAD: [pack("i", 77) + text(thread_name)],
        JAVA_THREAD: [pack("q2i", 12, 77, 0)],
        SYMBOL: [pack("q", key) + text(name) for key, name in names.items()],
        CLASS: [pack("3qH", 1, 0, 1, 1)],
        METHOD: [pack("4qH?", 1, 1, 2, 3, 1, False)],
        FRAME_TYPE: [pack("B", 1) + text("Interpreted")],
        STACK: [pack("q?", 5, False) + many([pack("q2iB", 1, 42, 3, 1)])],
    }
    return event(
        1, pack("2q", ticks, previous) + b"".join(pack("i", k) + many(v) for k, v in pools.items())
    )


def chunk(start_millis):
    """Its two checkpoints give the same keys to other constants."""
    body, previous = b"", 0
    for end, class_name in ((4000, "shop/Cart"), (8000, "shop/Till")):
        note = "süß".encode("utf-16-be")
        body += event(20, pack("2qi2qi", end, end - 1000, 77, 5, 1, 3) + note + pack("f", 0.5))
        at = 16 + len(body)
        body += checkpoint(end + 1, previous, "worker", class_name)
        previous = at
    return b"FLR\0" + pack("2Hq", 0, 9, 16 + len(body)) + body + metadata(start_millis, previous)


def _plain(value):
    if isinstance(value, jfr.Record):
        if value.jfr_type.name == "java.lang.Thread":
            return {"name": value.osName, "javaId": value.javaThreadId or None}
        if value.jfr_type.name == "java.lang.Class":
            return jfr.class_of(value).name
        if stack := "frames" in value and jfr.stack_of(value):
            return [
                stack.truncated,
                [
                    (f.class_name, f.method, f.descriptor, f.line, f.bytecode_index)
                    for f in stack.frames
                ],
            ]
        method = jfr.method_of(value)
        return f"{method.type.name}.{method.name}"
    if isinstance(value, jfr.Instant):
        return value.nanos
    return exact_nanos(value) if isinstance(value, timedelta) else value


def _flat(record, prefix=""):
    for field in record.jfr_type.fields:
        if isinstance(record[field.name], jfr.Record) and not field.pooled:
            yield from _flat(record[field.name], f"{field.name}:")
        else:
            yield prefix + field.name, _plain(record[field.name])


def _shown_by_jmc(frames):
    """It hides some of the flight recorder's own."""
    return [frame for frame in frames if not frame[0].startswith("oracle.jrockit.jfr.")]


def _agrees(ours, theirs):
    if isinstance(theirs, dict) and "frames" in theirs:
        frames = [
            (
                f["class"],
                f["method"],
                f["descriptor"],
                f["line"],
                -1 if f["bci"] is None else f["bci"],
            )
            for f in theirs["frames"]
        ]
        return ours[0] == theirs["truncated"] and _shown_by_jmc(ours[1]) == _shown_by_jmc(frames)
    if ours is None:
        return theirs in (None, -(1 << 63), {"name": "Unknown Thread Name", "javaId": None})
    if isinstance(ours, float):
        return math.isnan(ours) if theirs is None else math.isclose(ours, theirs, rel_tol=1e-6)
    if isinstance(ours, int) and isinstance(theirs, int | float):
        return abs(ours - theirs) % (1 << 64) <= (ours > 1 << 20)  # Ticks are rounded.
    if isinstance(ours, str) and isinstance(theirs, str):
        return theirs in (ours, java_name(ours))
    return ours == theirs


def disagreements(path) -> Counter[str]:
    """By type and field. JMC gives an event's end, and calls every thread `eventThread`."""
    found, theirs = Counter(), {}
    for each in jmc_events(path):
        theirs.setdefault(each["type"], []).append(each["values"])
    ours = {}
    for each in jfr.open(path).events():
        fields = dict(_flat(each))
        fields["(endTime)"] = fields["startTime"] + fields.pop("duration", 0)
        if "duration" not in each:
            del fields["startTime"]
        ours.setdefault(each.jfr_type.name, []).append(fields)
    counts = [{name: len(each) for name, each in by.items()} for by in (ours, theirs)]
    assert counts[0] == counts[1], counts
    for name, events in ours.items():
        in_time = (
            sorted(e, key=lambda fields: fields["(endTime)"]) for e in (events, theirs[name])
        )
        for one, other in zip(*in_time, strict=True):
            for field, value in one.items():
                alias = "eventThread" if field in ("thread", "sampledThread") else field
                if (name, field) == ("jdk.ActiveSetting", "id"):
                    continue  # JMC has the type in its place.
                if not _agrees(value, other.get(field, other.get(alias, "missing"))):
                    found[f"{name}.{field}: {json.dumps([value, other.get(field)])[:300]}"] += 1
    return found
