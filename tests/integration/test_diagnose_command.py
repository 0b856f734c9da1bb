"""`recorder diagnose`, and the summary of `attach` and `stop`, on real processes."""

import json
import os
import pty
import re
import select
import signal
import subprocess

import pytest

import jfr
import recorder as api
from jfr.model.query import Query
from recorder.attaching import Target
from recorder.cli.headline import headline
from recorder.diagnosis import stopping
from recorder.diagnosis.escalation import Escalation
from recorder.diagnosis.inquiry import Inquiry
from tests.support import java_command, jfr_json, jfr_read, recorder
from tests.support.attaching import (
    QUIET_JVM,
    attached_command,
    leaked_blocks,
    ready,
    refusal,
    require_undisturbed,
    wait_until,
)
from tests.support.browser import chromium, opened
from tests.support.commands import RECORDER, TIMEOUT


@pytest.fixture
def jvm(jdk, launch):
    return ready(launch(attached_command(jdk)))


@pytest.fixture
def leaking(jdk, launch):
    return ready(launch(java_command(jdk, "Uploads", flags=QUIET_JVM)))


def is_idle(target):
    return "is not being recorded" in refusal("status", "--jvm", target.pid)


def test_it_stops_by_itself_and_prints_what_the_reader_would(leaking, tmp_path):
    words = "--jvm", leaking.pid, "--html", "answer.html", "--fail-growth", "1k/s"
    result = recorder("diagnose", *words, cwd=tmp_path, status=3)

    assert result.stdout == jfr_read(tmp_path / "out.jfr", "--diagnose").stdout
    answer = jfr_json(tmp_path / "out.jfr", "--diagnose")
    assert answer["status"] == "leak"
    assert answer["findings"][0]["place"]["name"] == "Uploads.receive"
    assert 20 <= jfr.leaks(tmp_path / "out.jfr").times[-1] < 290
    assert re.search(r"s: looks like a leak of .*/s at Uploads.receive:\d+\n", result.stderr)
    assert "\x1b" not in result.stderr
    assert "over the limit" in result.stderr
    with chromium() as browser, opened(browser, tmp_path / "answer.html") as page:
        assert "Uploads.receive" in page.inner_text("#conclusion")
    assert is_idle(leaking)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "exit", "death"])
def test_an_early_end_gives_what_is_known(jvm, launch, tmp_path, ending):
    command = launch([*RECORDER, "diagnose", "--jvm", jvm.pid, "nativemem=0", "--json"])
    command.wait_for("Recording process")
    jvm.ask("leak 2", "leaked")
    recorder("dump", "--jvm", jvm.pid)
    if ending in ("exit", "death"):
        jvm.finish() if ending == "exit" else jvm.kill()
    else:
        command.process.send_signal(ending)
    command.finish()

    printed = json.loads(command.output[command.output.index("{") :])
    assert printed == jfr_json(tmp_path / "out.jfr", "--diagnose")
    assert printed["status"] == "undecided"
    assert leaked_blocks(tmp_path / "out.jfr") == 2
    assert isinstance(ending, str) or is_idle(jvm)


@pytest.mark.flaky(reruns=0)
def test_the_recording_ends_even_if_the_command_is_killed(jvm, launch, tmp_path):
    command = launch([*RECORDER, "diagnose", "--jvm", jvm.pid, "-d", "1s"])
    command.wait_for("Recording process")
    command.kill()
    wait_until(lambda: jfr_json(tmp_path / "out.jfr")["complete"])


@pytest.mark.flaky(reruns=0)
def test_wrong_input_is_refused_before_the_process_is_touched(jvm, tmp_path):
    for words, status, said in [
        (["--own", "no package"], 2, "no Java package"),
        (["--libraries", "missing.yaml"], 1, "missing.yaml"),
        (["--html", "nowhere/answer.html"], 1, "no such folder"),
        (["--html", "out.jfr"], 2, "is a recording"),
        (["--html", "-", "--json"], 2, "standard output"),
        (["--fail-growth", "10m"], 2, "no rate"),
        (["-d", "soon"], 2, "duration"),
        (["nofree"], 2, "needs frees"),
    ]:
        assert said in refusal("diagnose", "--jvm", jvm.pid, *words, status=status, cwd=tmp_path)
    assert not (tmp_path / "out.jfr").exists()
    require_undisturbed(jvm)


def test_a_terminal_gets_a_live_line(jvm, tmp_path):
    terminal, device = pty.openpty()
    command = [*RECORDER, "diagnose", "--jvm", str(jvm.pid)]
    streams = {"stderr": device, "stdout": subprocess.DEVNULL}
    shown = b""
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, **streams
    ) as run:
        try:
            while len(re.findall(rb"\r\x1b\[K[\d.]+ m?s: ", shown)) < 2:
                assert select.select([terminal], [], [], TIMEOUT)[0], shown
                shown += os.read(terminal, 4096)
        finally:
            run.terminate()
    os.close(terminal)
    os.close(device)
    assert run.returncode == 0


def test_python_gets_the_report(jvm, tmp_path):
    report = api.diagnose(jvm.pid, tmp_path / "out.jfr", duration="300ms")
    assert report.answer == jfr.diagnose(tmp_path / "out.jfr").answer
    settings = jfr.open(tmp_path / "out.jfr").events("jdk.ActiveSetting")
    assert ("nativemem", "auto") in {(each.name, each.value) for each in settings}
    assert is_idle(jvm)


def test_an_escalation_starts_a_recording_with_its_option(jvm, tmp_path, monkeypatch):
    monkeypatch.setattr(stopping, "next_look", lambda seconds=0, cpu_seconds=0: seconds + 0.1)
    told, always = [], Escalation("totals", lambda answer: True, "Counting every call.")
    file = tmp_path / "out.jfr"
    with Inquiry(
        Target(jvm.pid), [], file, Query(), escalations=[always], tell=told.append
    ) as inquiry:
        for _ in range(3):
            wait_until(inquiry.advance)
        assert "totals" in inquiry.session.status().options

    assert told == ["Counting every call."]
    assert sorted(each.name for each in tmp_path.glob("*.jfr")) == ["out.jfr", "out.old-1.jfr"]
    assert is_idle(jvm)


def test_an_escalation_that_is_refused_leaves_a_plain_recording(jvm, tmp_path, monkeypatch):
    monkeypatch.setattr(stopping, "next_look", lambda seconds=0, cpu_seconds=0: seconds + 0.1)
    told, refused = [], [Escalation("unheard-of", lambda answer: True, "Trying.")]
    file = tmp_path / "out.jfr"
    with Inquiry(
        Target(jvm.pid), [], file, Query(), escalations=refused, tell=told.append
    ) as inquiry:
        for _ in range(3):
            wait_until(inquiry.advance)
        assert inquiry.session.status().recording

    trying, failure, going_on = told
    assert (trying, going_on) == ("Trying.", "Going on without `unheard-of`.")
    assert failure.startswith("That failed: ")


def test_attach_and_stop_end_with_the_headline_of_the_answer(leaking, tmp_path):
    def check(stderr):
        *_, summary, hint = stderr.splitlines()
        assert jfr_json(tmp_path / "out.jfr", "--diagnose")["conclusion"].startswith(summary)
        assert hint == "Next: jfr-read out.jfr --diagnose"
        assert "not freed" not in stderr

    check(recorder("attach", "--jvm", leaking.pid, "-d", "500ms", cwd=tmp_path).stderr)
    recorder("attach", "--jvm", leaking.pid, "--detach", cwd=tmp_path)
    check(recorder("stop", "--jvm", leaking.pid, cwd=tmp_path).stderr)


def test_a_file_that_is_slow_or_unreadable_has_no_headline(tmp_path):
    os.mkfifo(tmp_path / "endless.jfr")
    assert headline(tmp_path / "endless.jfr", longest_seconds=0.2) is None
    assert headline(tmp_path / "missing.jfr") is None
