"""Reads a recording, writes its events back, and asks three readers whether anything changed."""

import json
import re
from collections import defaultdict
from pathlib import Path

import jfr
from tests.support.commands import run
from tests.support.java import java_command
from tests.support.jdks import jdk_with
from tests.support.readers import jmc_events

# JMC gives one to a type whose fields differ between chunks.
_RANDOM_SUFFIX = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
_DIGEST = Path(__file__).with_name("JdkDigest.java")


def by_jdk(path: Path, *, with_ticks: bool = True) -> set[str]:
    flags = ["-Xss64m", "-XX:TieredStopAtLevel=1"]
    jdk = jdk_with("java", minimum=17)
    command = java_command(jdk, _DIGEST, path, with_ticks, release=17, flags=flags)
    return set(run(command).stdout.splitlines())


def by_jmc(path: Path) -> dict[str, list[tuple[str, list[int]]]]:
    """By type: each event without its large numbers, and those."""
    found = defaultdict(list)
    for event in jmc_events(path):
        values = event["values"]
        numbers = {name: each for name, each in sorted(values.items()) if type(each) is int}
        rest = json.dumps(values | dict.fromkeys(numbers), sort_keys=True)
        found[_RANDOM_SUFFIX.sub("", event["type"])].append(
            (rest, [numbers.pop("startTime", 0), *numbers.values()])
        )
    return {name: sorted(events) for name, events in found.items()}


def _are_alike(one: list, other: list, slack: int) -> bool:
    return len(one) == len(other) and all(
        a[0] == b[0] and all(abs(x - y) <= slack for x, y in zip(a[1], b[1], strict=True))
        for a, b in zip(one, other, strict=True)
    )


def differences(original: Path, copy: Path) -> dict[str, set[str]]:
    """For each reader that finds any, the types that differ. Writes `copy`."""
    recording = jfr.open(original)
    with jfr.Writer(copy) as writer:
        for event in recording.events():
            writer.write(event)
    pairs = zip(recording.events(), jfr.open(copy).events(), strict=True)
    found = {"ours": {before.jfr_type.name for before, after in pairs if before != after}}
    if recording.summary().versions != ("0.9",):
        plain = copy.with_suffix(".plain.jfr")  # Neither of the two reads every packing.
        jfr.repair(recording, plain)
        # The JDK reads all of a file's ticks by the clock of its first chunk.
        has_one_clock = recording.summary().chunks == 1
        if all(next(iter(each)) == "startTime" for each in recording.events()):  # Or it refuses.
            before, after = (by_jdk(each, with_ticks=has_one_clock) for each in (plain, copy))
            found["JDK"] = {line.split()[0] for line in before ^ after}
        first, second = by_jmc(plain), by_jmc(copy)
        # It rounds ticks to nanoseconds, where the JDK and we cut them.
        slack = any(each.clock.ticks_per_second != 10**9 for each in recording.chunks())
        found["JMC"] = {
            name
            for name in {*first, *second}
            if not _are_alike(first.get(name, []), second.get(name, []), slack)
        }
    return {reader: types for reader, types in found.items() if types}
