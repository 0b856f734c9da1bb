"""The agent in a process whose memory stays where it is."""

import re
import time
from pathlib import Path

import jfr
import recorder
from tests.support import c_program
from tests.support.attaching import BLOCK, ready, require_ptrace, wait_until


def control_wakings(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    [task] = (each for each in tasks if (each / "comm").read_text() == "jfr-control\n")
    return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", (task / "status").read_text())[1])


def wakings_a_second(pid):
    before, began = control_wakings(pid), time.monotonic()
    time.sleep(2)
    return (control_wakings(pid) - before) / (time.monotonic() - began)


def test_it_rests_until_the_process_grows(launch, tmp_path):
    require_ptrace()
    target = ready(launch([c_program("attached")]))
    with recorder.attach(target.pid, tmp_path / "out.jfr", nativemem=0):
        wait_until(lambda: wakings_a_second(target.pid) > 5)
        wait_until(lambda: wakings_a_second(target.pid) < 2)
        target.ask("leak 200", "leaked")
        wait_until(lambda: wakings_a_second(target.pid) > 5)
    totals = jfr.open(tmp_path / "out.jfr").columns("profiler.AllocatorTotals")["inUse"]
    assert totals[-2] - totals[0] >= 200 * BLOCK
