"""JMC's parser and `jfr print` give back what our writer wrote, and open what we repair."""

import re
import struct

import pytest

import jfr
from jfr.format.times import epoch_nanos, span_nanos
from tests.integration.test_jdk_recordings import moment, span
from tests.support import (
    java_command,
    jdk_events,
    jdk_jfr,
    jmc_counts,
    jmc_events,
    jmc_types,
    maven_jars,
    run,
)
from tests.support.jdks import jdk_with
from tests.support.readers import JMC_NEEDS_JDK
from tests.support.recordings import malloc, quietly, random_queries, save, written

QUERIES = random_queries(7, 150)
PLAIN = ("sql", "rows", "shard", "received", "buffer", "hitRate", "cached")
JMC_FRAME_TYPES = {"JIT Compiled": "JIT compiled", "NATIVE": "Native", "CPP": "C++"}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("writer") / "out.jfr"
    # Malloc is declared in the middle of a chunk, so the metadata changes.
    save(path, [*QUERIES[:70], malloc(1), *QUERIES[70:]], chunk_size=8000, flush_every=20)
    assert jfr.open(path).summary().chunks > 2
    return path


def float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def expected(query):
    thread, stack = query.eventThread, query.stackTrace
    return {name: getattr(query, name) for name in (*PLAIN, "cost")} | {
        "times": (epoch_nanos(query.startTime), epoch_nanos(query.deadline)),
        "spans": (span_nanos(query.duration), span_nanos(query.timeout)),
        "thread": thread and (thread.java_name, thread.java_id),
        "truncated": stack and stack.truncated,
        "frames": stack
        and [(f.class_name, f.method, f.descriptor, f.line, f.type) for f in stack.frames],
    }


def test_jfr_print_gives_back_every_value(recording):
    def found(values):
        thread, stack = values["eventThread"], values["stackTrace"]
        return {name: values[name] for name in PLAIN} | {
            "cost": float32(values["cost"]),
            "times": (moment(values["startTime"]), moment(values["deadline"])),
            "spans": (span(values["duration"]), span(values["timeout"])),
            "thread": thread and (thread["javaName"], thread["javaThreadId"]),
            "truncated": stack and stack["truncated"],
            "frames": stack and list(map(frame, stack["frames"])),
        }

    def frame(values):
        method = values["method"]
        owner = method["type"]["name"].replace("/", ".")
        return owner, method["name"], method["descriptor"], values["lineNumber"], values["type"]

    events = [found(each["values"]) for each in jdk_events(recording, "Query")]
    assert sorted(events, key=lambda each: each["times"]) == list(map(expected, QUERIES))


def test_jmc_gives_back_every_value_with_its_unit(recording):
    def found(values):
        thread, stack = values["eventThread"], values["stackTrace"]
        return {name: values[name] for name in PLAIN} | {
            "cost": float32(values["cost"]),
            "times": (values["startTime"], values["deadline"]),
            "spans": (values["duration"], values["timeout"]),
            "thread": thread and (thread["name"], thread["javaId"]),
            "truncated": stack and stack["truncated"],
            "frames": stack and list(map(frame, stack["frames"])),
        }

    def frame(values):
        kind = JMC_FRAME_TYPES.get(values["type"], values["type"])
        return values["class"], values["method"], values["descriptor"], values["line"] or -1, kind

    events = [found(each["values"]) for each in jmc_events(recording, ".*Query")]
    assert sorted(events, key=lambda each: each["times"]) == list(map(expected, QUERIES))
    query = jmc_types(recording)["com.example.Query"]
    contents = [query["fields"][name]["content"] for name in ("received", "buffer", "hitRate")]
    assert contents == ["memory", "address", "percentage"]
    assert (query["label"], query["fields"]["sql"]["label"]) == ("SQL Query", "Statement")


def test_both_open_repaired_files(recording, tmp_path):
    data = recording.read_bytes()
    first = next(jfr.open(data).chunks())
    [checkpoint, *_], _ = first.region.checkpoint_chain(first.header.checkpoint)
    zeroed = data[: checkpoint.body] + bytes(40) + data[checkpoint.body + 40 :]
    cuts = [data[: len(data) * part // 7] for part in range(1, 7)]
    damaged = [*cuts, zeroed, data + bytes(512), data + data, written([])]
    paths = [tmp_path / f"{index}.jfr" for index in range(len(damaged))]
    for each, path in zip(damaged, paths, strict=True):
        jfr.repair(quietly(each), path)
    counts = [quietly(each).counts() for each in damaged]
    assert jmc_counts(*paths) == counts
    for index in (0, 3, 6, 8, 9):
        printed = jdk_jfr("print", paths[index]).stdout
        heads = re.findall(r"^(com\.example\.Query|profiler\.Malloc) \{$", printed, re.MULTILINE)
        assert len(heads) == sum(counts[index].values())
        assert ("[unknown]" in printed) == (damaged[index] is zeroed)


def test_we_read_what_jmcs_writer_wrote(tmp_path):
    jars = maven_jars("org.openjdk.jmc:flightrecorder.writer:9.1.1")
    jdk = jdk_with("java", minimum=JMC_NEEDS_JDK)
    run(java_command(jdk, "JmcWritten", tmp_path / "out.jfr", jars=jars, release=JMC_NEEDS_JDK))
    orders = [(e.item, e.count, e.price) for e in jfr.open(tmp_path / "out.jfr").events("Order")]
    assert orders == [(f"käse {number % 3}", -number, number / 4) for number in range(100)]
