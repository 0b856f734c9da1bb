"""The views work on async-profiler's recordings, which have no weights."""

import pytest

import jfr
from benchmarks.agent.profilers import RECORDING, async_profiler
from tests.support import java_command, jfr_read, run
from tests.support.leaks import PROGRAMS, is_at

LEAKED = 32 << 20


def record(jdk, folder, options):
    flags = async_profiler(options).flags
    run(java_command(jdk, PROGRAMS / "KnownLeaks.java", flags=flags, jni=["natives"]), cwd=folder)
    return folder / RECORDING


def bytes_at(report, comment):
    return sum(site.bytes for site in report.sites if is_at(site, "KnownLeaks", comment))


@pytest.mark.parametrize(("interval", "tolerance"), [("0", 0.01), ("512k", 0.1)])
def test_leaks_and_allocations_are_estimated(jdk, tmp_path, interval, tolerance):
    recording = record(jdk, tmp_path, f"nativemem={interval}")
    leaks, expected = jfr.leaks(recording), pytest.approx(LEAKED, rel=tolerance)
    assert [bytes_at(leaks, each) for each in ("small", "large", "freed")] == [
        expected,
        expected,
        0,
    ]
    assert bytes_at(jfr.allocs(recording), "freed") == expected
    assert leaks.sites[0].stack[0].name == "malloc"
    assert ("estimated-weights" in [note.code for note in leaks.notes]) == (interval != "0")


def test_a_recording_without_frees_is_explained(jdk, tmp_path):
    recording = record(jdk, tmp_path, "nativemem=512k,nofree")
    assert "holds no frees" in jfr_read(recording, "--leaks", status=1).stderr
    assert bytes_at(jfr.allocs(recording), "small") == pytest.approx(LEAKED, rel=0.1)
