"""In a real memory cgroup: the limit, the time to it, and what is charged beyond RSS."""

import tempfile
from pathlib import Path

import pytest

import jfr
from jfr.report.text import text_report
from tests.support import Target, c_program, jfr_json, recorder
from tests.support.cgroups import JOIN_AND_RUN, limited_group
from tests.support.commands import RECORDER, run
from tests.support.holders import keeper_command
from tools import BUILD

MIB = 1 << 20
LIMIT = 512 * MIB
BYTES_PER_SECOND = 16 * MIB
CHARGED = 64 * MIB


@pytest.fixture
def group():
    with limited_group(LIMIT) as made:
        yield made


def test_the_limit_and_the_time_to_it_agree_with_what_the_kernel_charges(group, tmp_path):
    folder, peak = group
    command = ["sh", "-c", JOIN_AND_RUN, folder, c_program("steady_growth")]
    recorder("run", "-q", "-o", tmp_path / "out.jfr", "--", *command)
    limit = jfr_json(tmp_path / "out.jfr", "--memory")["limit"]
    assert (limit["bytes"], limit["of_container"]) == (LIMIT, True)
    room = LIMIT - int(peak.read_text())
    assert room < LIMIT - 64 * MIB
    assert limit["seconds_left"] == pytest.approx(room / BYTES_PER_SECOND, rel=0.1)


@pytest.mark.flaky(reruns=0)
def test_an_inspection_beside_the_process_takes_no_memory_that_it_needs(group, jdk, tmp_path):
    folder, _ = group
    inside = ["sh", "-c", JOIN_AND_RUN, folder]
    command = keeper_command(jdk, "list")
    command[command.index("list") + 1] = "12000"
    with Target([*inside, *command], cwd=tmp_path) as jvm:
        jvm.wait_for("ready")
        done = run([*inside, *RECORDER, "inspect", "--jvm", jvm.pid], cwd=tmp_path, status=1)
        assert "without risk to the process: run it from the host" in done.stderr
        assert jvm.process.poll() is None


def record_in(folder, tmp_path, *arguments):
    command = ["sh", "-c", JOIN_AND_RUN, folder, c_program("charges"), *arguments]
    recorder("run", "-q", "-o", tmp_path / "out.jfr", "--", *command)
    return jfr.diagnose(tmp_path / "out.jfr")


@pytest.mark.parametrize("cause", ["children", "shared-memory", "kernel"])
def test_what_is_charged_beyond_rss_is_a_leak_and_counts_toward_the_limit(group, tmp_path, cause):
    folder, peak = group
    report = record_in(folder, tmp_path, cause)
    finding, limit = report.answer.findings[0], report.answer.limit
    assert (finding.cause, finding.status) == (cause, "leak"), text_report(report)
    assert finding.resident_bytes == pytest.approx(CHARGED, rel=0.1)
    assert finding.bytes_per_second == pytest.approx(BYTES_PER_SECOND, rel=0.1)
    room = LIMIT - int(peak.read_text())
    assert limit.seconds_left == pytest.approx(room / BYTES_PER_SECOND, rel=0.15)
    assert report.memory.findings[0].summary == finding.summary


def test_page_cache_is_measured_and_is_no_leak(group, tmp_path):
    with tempfile.TemporaryDirectory(dir=BUILD) as on_disk:
        report = record_in(group[0], tmp_path, "page-cache", Path(on_disk, "written"))
    [finding] = report.answer.findings
    assert (finding.cause, finding.status) == ("page-cache", "no-leak"), text_report(report)
    assert finding.resident_bytes == pytest.approx(CHARGED, rel=0.1)
    assert report.answer.limit.seconds_left is None
    assert jfr_json(tmp_path / "out.jfr", "--memory")["container"]["page_cache"] > 0.9 * CHARGED
