"""Version 1 of the agent's events stays readable. Never record data/format-1.jfr again.

The agent wrote it for targets/java/Specimen.java on JDK 17, with the options in its settings.
"""

from pathlib import Path

import pytest

import jfr
from jfr.events import FORMAT_VERSION, agent_events
from jfr.events.recorder import RecordingEvent
from jfr.format.declare import declared_type
from tests.support import jfr_json
from tests.support.recordings import malloc, written

VERSION_1 = Path(__file__).parents[1] / "data" / "format-1.jfr"


def test_its_events_and_reports():
    recording = jfr.open(VERSION_1)
    [about] = recording.events("profiler.Recording")
    assert (about.formatVersion, about.host, recording.summary().complete) == (1, "example", True)

    assert recording.summary().commands == (about.commandLine,)

    leaks = jfr.leaks(recording)
    [site] = leaks.sites
    assert (site.bytes, site.count, site.verdict) == (20 * 77_776, 20, "growing")
    assert [(frame.name, frame.line) for frame in site.stack[::-1][:2]] == [
        ("Specimen.main", 11),
        ("java.nio.ByteBuffer.allocateDirect", 332),
    ]
    assert (site.stack[0].name, site.stack[0].library) == ("malloc", "libc.so.6")
    assert leaks.processes[0].labels == (("release", "1.0"),)
    assert jfr.allocs(recording).total_bytes == 20 * (77_776 + 77_784)

    memory = jfr_json(VERSION_1, "--memory")
    *_, last = recording.events("profiler.ResidentParts")
    assert memory["rss"] == sum(memory["parts"].values()) == last.rss


def test_no_field_of_it_has_gone_or_changed_its_meaning():
    def meanings(types):
        return {(t.name, f.name, f.type, f.unit) for t in types if t.is_event for f in t.fields}

    then = meanings(jfr.open(VERSION_1).types().values())
    assert then - meanings(map(declared_type, agent_events())) == set()


def test_a_later_version_is_not_analysed_but_can_be_listed():
    about = RecordingEvent(0, "id", FORMAT_VERSION + 1, 0, "host", 1, 0, 0, "java", "glibc", "9")
    recording = jfr.open(written([about, malloc(0)]))
    assert len(list(recording.events())) == 2
    with pytest.raises(jfr.FormatError, match="upgrade it"):
        jfr.leaks(recording)
