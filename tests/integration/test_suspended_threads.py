"""A collector that suspends threads with a signal, and then maps or allocates, does not hang."""

from pathlib import Path

import pytest

from tests.support import c_program, jfr_json, recorder, require_program
from tools import ROOT


def collect(folder, options, *command):
    result = recorder("run", "-q", options, "--", *command, cwd=folder, timeout=120)
    assert result.stdout == "collected\n"
    summary = jfr_json(folder / "out.jfr")
    assert summary["complete"]
    assert summary["events"]["profiler.Mapping"] > 0
    return jfr_json(folder / "out.jfr", "--leaks")["sites"]


@pytest.mark.parametrize(
    ("options", "threads", "collections"),
    [("nativemem=512k", 2, 200), ("nativemem=0", 2, 100), ("trace", 2, 50), ("every=2", 8, 20)],
)
def test_threads_suspended_anywhere(options, threads, collections, tmp_path):
    sites = collect(tmp_path, options, c_program("suspender"), threads, collections)
    assert not [site for site in sites if "wander" in [frame["name"] for frame in site["stack"]]]


def test_boehms_collector(tmp_path):
    if not Path("/usr/include/gc.h").exists():
        pytest.skip("libgc-dev is not installed")
    collect(tmp_path, "nativemem=0", c_program("boehm", "-lgc"))


def test_sbcl(tmp_path):
    script = ROOT / "tests" / "targets" / "mapping_thread.lisp"
    collect(tmp_path, "nativemem=512k", require_program("sbcl"), "--script", script)
