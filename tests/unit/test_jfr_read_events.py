"""`jfr-read` without a view, and with --events, --metadata and --repair."""

import csv
import io
import json
import os
import pty
import subprocess
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import jfr
from jfr.events.recorder import Statistics
from jfr.progress import Progress
from tests.support import jfr_json, jfr_read
from tests.support.commands import JFR_READ
from tests.support.recordings import malloc, random_queries, save, written

HOSTILE = "=cmd|'x'!A1\x1b]0;title\x07\n\u202e"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    hostile = replace(
        random_queries(0, 1)[0], sql=HOSTILE, rows=-5, eventThread=jfr.Thread(HOSTILE, 9)
    )
    totals = [Statistics(0, declinedSamples=count) for count in (3, 7)]
    events = [*map(malloc, range(3000)), hostile, *totals]
    return save(tmp_path_factory.mktemp("events") / "out.jfr", events)


def test_summary(recording):
    summary = jfr_json(recording)
    assert {name: summary[name] for name in ("chunks", "events", "dropped", "complete")} == {
        "chunks": 1,
        "events": {"profiler.Malloc": 3000, "profiler.Statistics": 2, "com.example.Query": 1},
        "dropped": 7,
        "complete": True,
    }
    text = jfr_read(recording).stdout
    assert "3,003 events in 1 chunk" in text
    assert text.endswith(f"jfr-read {recording} --leaks\n")


def test_json_lines_are_keyed_by_field_name(recording):
    period = ["--from", "0.001s", "--to", "0.002s"]
    printed = jfr_read(recording, "--events", "profiler.Malloc", "--json", *period).stdout
    events = [json.loads(line) for line in printed.splitlines()]
    assert [each["size"] for each in events] == list(range(1100, 2100))
    assert list(events[0]) == [each.name for each in jfr.Malloc.__jfr_type__.fields]
    assert events[0]["startTime"] == "2025-03-04T05:06:07.001000000Z"
    assert events[0]["stackTrace"]["frames"][1]["lineNumber"] == 42
    globbed = jfr_json(recording, "--events", "com.*")
    assert (globbed["event_type"], globbed["sql"]) == ("com.example.Query", HOSTILE)


def test_text_from_a_recording_stays_text(recording, tmp_path):
    text = jfr_read(recording, "--events", "Query").stdout
    assert text.replace("\n", "").isprintable()
    assert "\\x1b]0;title\\x07\\n\\u202e" in text
    jfr_read(recording, "--events", "Query", "--csv", tmp_path / "out.csv")
    [row] = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_bytes().decode()))
    assert (row["sql"], row["eventThread"], row["rows"]) == (f"'{HOSTILE}", f"'{HOSTILE}", "-5")


def test_parquet(recording, tmp_path):
    jfr_read(recording, "--events", "Malloc,Query", "--parquet", tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert table["size"].to_pylist() == [*range(100, 3100), None]
    assert table["sql"].to_pylist()[-1] == HOSTILE


def test_metadata(recording):
    assert "Sample weight" in jfr_read(recording, "--metadata").stdout
    types = {each["name"]: each for each in jfr_json(recording, "--metadata")["types"]}
    assert types["com.example.Query"]["category"] == ["Shop", "Database"]
    assert types["profiler.Malloc"]["fields"][4]["unit"] == "bytes"


def test_a_cut_file_on_standard_input_warns_and_can_be_repaired(recording, tmp_path):
    cut = recording.read_bytes()[:-500]
    command = [*JFR_READ, "-", "--repair", tmp_path / "whole.jfr", "--json"]
    done = subprocess.run(command, input=cut, capture_output=True, check=True)
    assert done.stderr.startswith(b"jfr-read: warning: standard input: at offset ")
    repaired = jfr.open(tmp_path / "whole.jfr").counts()
    assert json.loads(done.stdout)["events"] == sum(repaired.values()) > 2900


def test_a_closed_pipe_is_quiet(recording):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*JFR_READ, recording, "--events", "*", "--json"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_full_disk_is_one_line(recording):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*JFR_READ, recording], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (
        1,
        b"jfr-read: cannot write: No space left on device\n",
    )


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ("missing.jfr", 1, "cannot read missing.jfr: No such file"),
        ("empty.jfr", 1, "empty.jfr is empty"),
        ("text.jfr", 1, "text.jfr is not a JFR recording"),
        ("ok.jfr --events malloc", 1, "did you mean profiler.Malloc?"),
        ("ok.jfr --repair no/folder.jfr", 1, "cannot write no/folder.jfr"),
        ("ok.jfr --events * --csv ok.jfr", 2, "ok.jfr is a recording"),
        ("", 2, "name a recording"),
        ("ok.jfr --wrong", 2, "--wrong"),
        ("ok.jfr --metadata --leaks", 2, "two views"),
        ("ok.jfr --stack-depth 3", 2, "--stack-depth goes with --events"),
        ("ok.jfr ok.jfr --repair out.jfr", 2, "takes one file"),
    ],
)
def test_bad_input_gets_one_line(arguments, status, complaint, tmp_path):
    for name, content in (("empty", b""), ("text", b"text"), ("ok", written([malloc(0)]))):
        (tmp_path / f"{name}.jfr").write_bytes(content)
    done = jfr_read(*arguments.split(), status=status, cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert complaint in line
    assert done.stdout == ""


def test_long_work_shows_a_bar_on_a_terminal(monkeypatch):
    monkeypatch.setattr("jfr.progress._QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    master, slave = pty.openpty()
    with open(slave, "w") as screen:
        monkeypatch.setattr("sys.stderr", screen)
        with Progress() as progress:
            progress.update(25, 100)
        print("end", file=screen, flush=True)
        shown = b""
        while b"end" not in shown:
            shown += os.read(master, 4096)
    os.close(master)
    assert b"25%" in shown
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")  # the cursor is back
