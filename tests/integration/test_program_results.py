"""What `recorder heap`, `leak` and `cache` print, and how they treat the program."""

import json
import re
import signal

import pytest
import yaml

from tests.support import c_program, jfr_json, recorder, require_program, run
from tests.support.attaching import BLOCK, ready, refusal
from tests.support.commands import RECORDER, TIMEOUT


def last_line(result):
    return json.loads(result.stdout.splitlines()[-1])


def document(result):
    return yaml.safe_load(result.stdout.partition("\n---\n")[2])


def test_heap():
    command = ["--", c_program("attached"), 5]
    none, three = (
        last_line(recorder("heap", "-j", *command, input=f"leak {n}\n", status=5)) for n in (0, 3)
    )
    assert {name: three[name] - none[name] for name in three} == {
        "allocated_total": 3 * BLOCK,
        "allocations": 3,
        "frees": 0,
        "allocated_at_exit": 3 * BLOCK,
        "blocks_at_exit": 3,
    }
    readable = document(recorder("heap", *command, input="leak 3\n", status=5))
    assert readable["allocated_at_exit"] == "205 KiB"


def test_the_result_has_its_own_line_after_output_without_a_newline():
    result = recorder("heap", "-j", "--", "printf", "open line")
    assert result.stdout.startswith("open line\n{") and last_line(result)["allocations"] >= 0


def test_leak(tmp_path):
    command, leak = ["--", c_program("attached")], {"input": "leak 3\n", "cwd": tmp_path}
    result = last_line(recorder("leak", "-j", "-o", "kept.jfr", *command, **leak))
    assert (result["definitely_lost"], result["definitely_lost_blocks"]) == (3 * BLOCK, 3)
    assert jfr_json(tmp_path / "kept.jfr", "--leaks")["sites"][0]["bytes"] == 3 * BLOCK

    (site,) = document(recorder("leak", *command, **leak))["sites"]
    assert (site["class"], site["bytes"], site["blocks"]) == ("definitely_lost", "205 KiB", 3)
    assert re.match(r"leak \(attached.c:\d+\)", site["stack"][1])

    (tmp_path / "known.txt").write_text("# ours\r\nleak\r\n")
    result = last_line(recorder("leak", "-j", "--suppress", "known.txt", *command, **leak))
    assert (result["definitely_lost"], result["suppressed"], result["sites"]) == (0, 3 * BLOCK, [])


def test_a_signal_is_passed_on_and_gives_no_made_up_result(launch):
    heap = ready(launch([*RECORDER, "heap", "-j", "--", c_program("attached")]))
    heap.process.terminate()
    heap.process.wait(TIMEOUT)  # The end of its input would end the program before the signal does.
    heap.finish(status=128 + signal.SIGTERM)
    assert "was ended by signal 15" in heap.lines[-1] and "{" not in heap.output


@pytest.mark.parametrize("name", ["heap", "leak"])
def test_a_static_program(name):
    assert "statically linked" in refusal(name, "--", c_program("attached", "-static"))


def test_cache_gives_cachegrinds_own_rates(tmp_path):
    cachegrind = [require_program("valgrind"), "--tool=cachegrind", "--cache-sim=yes"]
    printed = run([*cachegrind, "true"], cwd=tmp_path).stderr
    theirs = [float(rate) for rate in re.findall(r"miss rate: +([\d.]+)%", printed)]

    ours = last_line(recorder("cache", "-j", "--", "true"))
    assert [ours[n] for n in ("l1i", "lli", "l1d", "lld", "llt")] == pytest.approx(theirs, abs=0.2)
    assert document(recorder("cache", "--", "false", status=1))["l1d"].endswith("%")


def test_cache_without_valgrind(tmp_path):
    assert "needs valgrind" in refusal("cache", "--", "/bin/true", env={"PATH": tmp_path})
