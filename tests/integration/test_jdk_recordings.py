"""Recordings by each JDK's own recorder read the same as in `jfr print --json`."""

import json
import re
import struct
import time
from collections import Counter
from datetime import datetime

import jfr
from jfr.format.times import FOREVER, epoch_nanos
from jfr.format.types import INTEGER_BITS, MOMENTS, SPANS
from tests.support import each_jdk, java_command, jdk_events, jdk_jfr, jfr_read, jmc_counts, run
from tests.support.recordings import quietly

MOMENT = re.compile(r"(.+T\d\d:\d\d(?::\d\d)?)(?:\.(\d+))?(Z|[+-].+)")
SPAN = re.compile(r"PT(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?)(\d+)(?:\.(\d+))?S)?")


def moment(text):
    if text is None or text.startswith("-999999999"):
        return None
    whole, fraction, zone = MOMENT.fullmatch(text).groups("")
    at = datetime.fromisoformat(whole + zone.replace("Z", "+00:00"))
    return epoch_nanos(at) + int(fraction.ljust(9, "0"))


def span(value):
    if not isinstance(value, str):
        return value
    hours, minutes, sign, seconds, fraction = SPAN.fullmatch(value).groups("")
    nanos = (int(hours or 0) * 60 + int(minutes or 0)) * 60 * 10**9
    nanos += int(f"{sign}{seconds or 0}{fraction.ljust(9, '0')}")
    return None if nanos < -FOREVER else min(nanos, FOREVER)


def canonical(value, field, types):
    """Evens out notation alone: of times, of a float's digits, and of an integer's top bit."""
    declared = types[field.type]
    if isinstance(value, list):
        return tuple(canonical(each, field, types) for each in value)
    if value is None or declared.simple:
        return value
    if isinstance(value, dict):
        assert list(value) == [each.name for each in declared.fields]
        return tuple([canonical(value[each.name], each, types) for each in declared.fields])
    if field.unit in MOMENTS + SPANS:
        return moment(value) if field.unit in MOMENTS else span(value)
    if field.type in INTEGER_BITS:
        return value % (1 << INTEGER_BITS[field.type])
    return struct.pack("f", value) if field.type == "float" else value


def all_of(events, types):
    return Counter((name, canonical(each, jfr.Field("", name), types)) for name, each in events)


def recorder_flag(options):
    return f"-XX:StartFlightRecording={options}"


@each_jdk()
def test_every_field_of_every_event_equals_jfr_print(jdk, tmp_path):
    path = tmp_path / "jdk.jfr"
    flag = recorder_flag(f"settings=profile,filename={path},dumponexit=true")
    run(java_command(jdk, "Busy", flags=[flag]))
    recording = jfr.open(path)
    types = recording.types()

    theirs = all_of(((each["type"], each["values"]) for each in jdk_events(path)), types)
    lines = jfr_read(path, "--events", "*", "--json").stdout.splitlines()
    ours = all_of(((each.pop("event_type"), each) for each in map(json.loads, lines)), types)

    assert (list(ours - theirs)[:1], list(theirs - ours)[:1]) == ([], [])
    assert len(recording.counts()) > 40
    assert recording.summary().complete
    print(f"{jdk.name}: {ours.total()} events of {len(recording.counts())} types")


def test_the_repository_of_a_live_jvm_and_of_a_killed_one(jdk, launch, tmp_path):
    repository = tmp_path / "repository"
    repository.mkdir()
    flags = [
        recorder_flag("settings=profile"),
        f"-XX:FlightRecorderOptions=repository={repository}",
    ]
    target = launch(java_command(jdk, "Busy", flags=flags))
    target.wait_for("done")
    [chunk_file] = repository.rglob("*.jfr")
    with jfr.Follower(chunk_file) as follower:
        flushed = polled(follower, "jdk.JavaErrorThrow", until="round 7")
    assert "Busy.work" in flushed
    assert not quietly(repository).summary().complete
    target.kill()

    counts = quietly(repository).counts()
    jfr_read(repository, "--repair", tmp_path / "whole.jfr")
    [by_jmc] = jmc_counts(tmp_path / "whole.jfr")
    assert by_jmc["jdk.JavaErrorThrow"] == counts["jdk.JavaErrorThrow"] >= 8
    printed = jdk_jfr("print", "--stack-depth", 0, tmp_path / "whole.jfr").stdout
    assert Counter(re.findall(r"^(jdk\.\w+) \{$", printed, re.MULTILINE)) == counts


def polled(follower, type_name, until):
    """The methods in the stack of the first event with that message. pytest bounds the wait."""
    while True:
        for chunk in follower.poll():
            for event in chunk.events(type_name):
                if event.message == until:
                    frames = jfr.stack_of(event.stackTrace).frames
                    return [f"{frame.class_name}.{frame.method}" for frame in frames]
        time.sleep(0.05)
