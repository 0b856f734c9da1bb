"""`--debug-dir`, `--symbolize` and `--disasm`, on a real recording of a C++ program."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import jfr
from jfr.events.allocation import Malloc
from jfr.events.recorder import LibraryEvent
from jfr.format.stacks import Frame, StackTrace, Thread
from tests.support import c_program, jdk_events, jfr_json, jfr_read, jmc_events, recorder, run
from tests.support.symbols import INLINED_CALL, SOURCE, as_recorded, marked_line

LEAKED = 100 * 1009
WITHOUT_EXTRA = "import sys; sys.modules['symbolic'] = None; import jfr.cli; jfr.cli.main()"


@pytest.fixture(scope="module")
def program():
    return c_program("inlined_leak", "-Wl,--build-id")


@pytest.fixture(scope="module")
def recording(program, tmp_path_factory):
    path = tmp_path_factory.mktemp("symbols") / "out.jfr"
    recorder("run", "nativemem=0", "-o", path, "--", program)
    return path


@pytest.fixture(scope="module")
def orphan(program, tmp_path_factory):
    """A recording whose program is gone, as on another machine."""
    folder = tmp_path_factory.mktemp("orphan")
    copy = Path(shutil.copy(program, folder))
    recorder("run", "nativemem=0", "-o", folder / "out.jfr", "--", copy)
    copy.unlink()
    return folder / "out.jfr"


def leak_stack(*arguments):
    """The frames of the program's leak, from the call of malloc outwards."""
    (site,) = [s for s in jfr_json(*arguments, "--leaks")["sites"] if s["bytes"] == LEAKED]
    return [(frame["name"], frame["file"], frame["line"]) for frame in site["stack"][1:]]


def test_reports_have_lines_by_default(recording):
    assert leak_stack(recording)[:4] == [*INLINED_CALL, ("main", str(SOURCE), marked_line("main"))]
    assert leak_stack(recording, "--no-symbols")[0] == ("store::fill", None, None)


def test_patterns_see_inlined_frames(recording):
    assert jfr_json(recording, "--leaks", "--include", "store::grab")["total_bytes"] == LEAKED


def test_debug_dir_stands_in_for_a_missing_program(orphan, program):
    assert leak_stack(orphan)[0] == ("store::fill", None, None)
    assert leak_stack(orphan, "--debug-dir", program.parent)[:3] == INLINED_CALL


def test_a_symbolized_copy_needs_no_binary(orphan, program, tmp_path):
    copy, again = tmp_path / "copy.jfr", tmp_path / "again.jfr"
    assert program.name in jfr_json(orphan, "--symbolize", copy)["without_lines"]
    done = jfr_json(orphan, "--symbolize", copy, "--debug-dir", program.parent)
    assert program.name not in done["without_lines"]
    assert jfr.open(copy).counts() == jfr.open(orphan).counts()
    resolved = jfr_json(orphan, "--leaks", "--debug-dir", program.parent)["sites"]
    assert jfr_json(copy, "--leaks", "--no-symbols")["sites"] == resolved
    jfr_read(copy, "--symbolize", again, "--debug-dir", program.parent)
    assert jfr_json(again, "--leaks")["sites"] == resolved
    (site,) = [each for each in jfr.leaks(copy).sites if each.bytes == LEAKED]
    assert [frame.inlined for frame in site.stack[1:4]] == [True, True, False]


def test_jmc_and_the_jdk_show_the_lines_in_every_chunk(program, tmp_path):
    frame, library = as_recorded(program)
    native = Frame(
        library.name, "fill", type="C++", bytecode_index=frame.offset, loader=frame.build_id
    )
    with jfr.Writer(tmp_path / "in.jfr") as writer:
        writer.write(LibraryEvent(0, library.name, library.path, library.build_id, 0))
        for line in (1, 2, 3):
            stack = StackTrace((native,) * line + (Frame("App", "main", line),))
            writer.write(Malloc(line, Thread("main", 1), stack, 16 * line, 8, 1.0, 8))
            writer.rotate()
    jfr_read(tmp_path / "in.jfr", "--symbolize", tmp_path / "out.jfr")

    inlined = [(name, line) for name, _, line in INLINED_CALL]
    expected = [[*inlined * line, ("main", line)] for line in (1, 2, 3)]
    from_jmc, from_jdk = (
        [
            event["values"]["stackTrace"]["frames"]
            for event in read(tmp_path / "out.jfr", "profiler.Malloc")
        ]
        for read in (jmc_events, jdk_events)
    )
    assert sorted(([(f["method"], f["line"]) for f in s] for s in from_jmc), key=len) == expected
    assert [[(f["method"]["name"], f["lineNumber"]) for f in s] for s in from_jdk] == expected


def test_symbolize_never_overwrites_its_input(recording):
    assert (
        "is the recording itself" in jfr_read(recording, "--symbolize", recording, status=1).stderr
    )


def test_disasm_marks_the_call_under_its_source(recording, program):
    text = jfr_read(recording, "--leaks", "--include", "store::fill", "--disasm").stdout
    source = rf"inlined_leak.cpp:{marked_line('grab')}  void \*block = malloc\(size\);"
    after_call = re.search(
        rf"{source}.*\n(?: +[0-9a-f]+  .*\n)* +=> +\w+  (?:call|bl).*\n(?:.*cpp.*\n)? +(\w+)", text
    )
    assert int(after_call[1], 16) == as_recorded(program)[0].offset


def test_disasm_says_what_it_lacks(orphan):
    text = jfr_read(orphan, "--leaks", "--disasm").stdout
    assert "No instructions: no copy of inlined_leak with build id" in text


def test_without_the_extra_reports_work_and_say_how_to_get_lines(recording, tmp_path):
    command = [sys.executable, "-c", WITHOUT_EXTRA, recording]
    text = " ".join(run([*command, "--leaks"]).stdout.split())
    assert "store::fill" in text
    assert "pip install '.[symbols]'" in text
    for options in (["--leaks", "--disasm"], ["--symbolize", tmp_path / "out.jfr"]):
        (line,) = run([*command, *options], status=1).stderr.splitlines()
        assert "needs the 'symbols' extra" in line


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--disasm", "--json"], "leave out --json"),
        (["--disasm", "--no-symbols"], "contradict"),
        (["--syntax", "intel"], "goes with --disasm"),
        (["--debug-dir", "missing"], "does not exist"),
    ],
)
def test_wrong_usage(recording, options, message):
    assert message in jfr_read(recording, "--leaks", *options, status=2).stderr
