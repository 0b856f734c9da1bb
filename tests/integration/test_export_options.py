"""The options that write a report to a file, as typed on the command line."""

import csv
import gzip
import os
import shutil
import sys

import duckdb
import pytest

import jfr
from jfr.events.allocation import Free, Malloc
from jfr.format.stacks import Frame, StackTrace, Thread
from tests.support import c_program, jfr_json, jfr_read, recorder, run
from tests.support.profiles import jeprof_total, pprof_total
from tests.support.reports import HOSTILE_NAMES

FORMATS = ("html", "flame", "collapsed", "csv", "parquet", "pprof", "jeprof")


def every_format(folder):
    return [word for name in FORMATS for word in (f"--{name}", folder / name)]


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "out.jfr"
    recorder("run", "nativemem=4k", "-o", path, "--", c_program("inlined_leak", "-Wl,--build-id"))
    return path


@pytest.fixture
def hostile(tmp_path):
    with jfr.Writer(tmp_path / "hostile.jfr") as writer:
        for number, name in enumerate(HOSTILE_NAMES, 1):
            native = Frame(name, name, 1, "C++", bytecode_index=1, loader="abcd", source_file=name)
            stack = StackTrace((native, Frame(name, name, 1)))
            writer.write(Malloc(number, Thread(name, number, name), stack, 16 * number, 8, 1.0, 8))
        writer.write(Free(100, None, None, 16))
    return tmp_path / "hostile.jfr"


@pytest.mark.parametrize("view", ["--leaks", "--allocs", "--peak"])
def test_every_format_has_the_reports_total(sampled, tmp_path, view):
    total = jfr_json(sampled, view, *every_format(tmp_path))["total_bytes"]
    index = "alloc_space" if view == "--allocs" else "inuse_space"
    with (tmp_path / "csv").open() as table:
        totals = {
            "csv": sum(int(row["bytes"]) for row in csv.DictReader(table)),
            "collapsed": sum(
                int(line.split()[-1]) for line in (tmp_path / "collapsed").read_text().splitlines()
            ),
            "parquet": duckdb.read_parquet(str(tmp_path / "parquet")).sum("bytes").fetchall()[0][0],
            "pprof": pprof_total(tmp_path / "pprof", index),
            "jeprof": jeprof_total(tmp_path / "jeprof", index),
        }
    assert totals == dict.fromkeys(totals, total)
    assert total > 0
    assert "store::grab" in (tmp_path / "flame").read_text()


@pytest.mark.parametrize("grouping", ["stack", "thread"])
def test_hostile_names_reach_no_terminal_or_file_as_controls(hostile, tmp_path, grouping):
    done = jfr_read(hostile, "--leaks", "--disasm", "--group-by", grouping, *every_format(tmp_path))
    texts = [(tmp_path / name).read_text() for name in FORMATS if name not in ("parquet", "pprof")]
    for text in (done.stdout, done.stderr, *texts):
        assert text.replace("\n", "").isprintable()


def test_a_dash_sends_one_export_to_standard_output_alone(hostile, tmp_path):
    jfr_read(hostile, "--leaks", "--collapsed", tmp_path / "stacks")
    assert (
        jfr_read(hostile, "--leaks", "--collapsed", "-").stdout == (tmp_path / "stacks").read_text()
    )
    assert "both write" in jfr_read(hostile, "--leaks", "--csv", "-", "--json", status=2).stderr


def test_a_pipe_is_written_to_and_not_replaced(hostile, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    jfr_read(hostile, "--leaks", "--csv", tmp_path / "pipe")
    assert os.read(reader, 12) == b"pid,stack_id"
    os.close(reader)


def test_files_are_written_also_when_the_limit_is_exceeded(hostile, tmp_path):
    jfr_read(hostile, "--leaks", "--fail-over", "1", "--html", tmp_path / "page", status=3)
    assert (tmp_path / "page").read_text().startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--html", "hostile.jfr"], 2, "is a recording"),
        (["--html", "other.bin"], 2, "is a recording"),
        (["--html", "other.jfr.gz"], 2, "is a recording"),
        (["--html", "--json"], 2, "needs the name of a file"),
        (["--csv", "same", "--flame", "./same"], 2, "both write"),
        (["--csv", "fine", "--pprof", "missing/out"], 1, "no such folder"),
        (["--html", "."], 1, "is a folder"),
        (["--html", "/dev/full"], 1, "cannot write /dev/full: No space left"),
    ],
)
def test_a_bad_target_gets_one_line_and_loses_nothing(hostile, tmp_path, options, status, message):
    shutil.copy(hostile, tmp_path / "other.bin")
    (tmp_path / "other.jfr.gz").write_bytes(gzip.compress(hostile.read_bytes()))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (line,) = jfr_read(
        hostile, "--leaks", *options, status=status, cwd=tmp_path
    ).stderr.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_parquet_names_its_extra(hostile):
    without = "import sys; sys.modules['pyarrow'] = None; import jfr.cli; jfr.cli.main()"
    done = run([sys.executable, "-c", without, hostile, "--leaks", "--parquet", "-"], status=1)
    assert "needs the 'arrow' extra" in done.stderr
