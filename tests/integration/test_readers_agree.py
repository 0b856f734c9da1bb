"""While classes come and go and constants are swept, every reader shows the same, right frames."""

from collections import Counter

import jfr
from tests.support import jdk_events, jmc_events
from tests.support.stacks import compare, record


def test_jmc_and_the_jdk_show_the_frames_of_unloaded_classes(jdk, tmp_path):
    flags = ["-XX:+UseSerialGC", "-Xmx32m", "-XX:TieredStopAtLevel=1"]
    options = "flush=5ms,chunksize=2k,memlimit=1m"
    samples = record(jdk, tmp_path, "Reloading", "unload", 60, 3, flags=flags, options=options)
    result = compare(samples, tmp_path)
    assert (result.equal, result.mismatches) == (180, [])

    file = tmp_path / "out.jfr"
    assert len(list(jfr.open(file).chunks())) > 3
    ours = Counter(
        (event.size, tuple((f.method.name, f.lineNumber) for f in event.stackTrace.frames))
        for event in jfr.open(file).events("profiler.Malloc")
    )
    assert ours == stacks_of(
        jdk_events(file, "profiler.Malloc"), lambda f: (f["method"]["name"], f["lineNumber"])
    )
    assert ours == stacks_of(
        jmc_events(file, "profiler.Malloc"),
        lambda f: (f["method"], -1 if f["line"] is None else f["line"]),
    )


def stacks_of(events, place):
    values = (event["values"] for event in events)
    return Counter(
        (each["size"], tuple(map(place, each["stackTrace"]["frames"]))) for each in values
    )
