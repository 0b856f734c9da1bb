"""Reports a seccomp filter on a process, and what cannot be known about it."""

import contextlib
from collections.abc import Iterator

from recorder.doctor.finding import Check
from recorder.errors import RecorderError
from recorder.target.process import Process
from recorder.target.seccomp import confinement

TOPIC = "Seccomp"


def examine_sandbox(process: Process) -> Iterator[Check]:
    is_confined = []
    for thread in process.threads():
        with contextlib.suppress(RecorderError):  # It has ended.
            is_confined.append(confinement(process, thread).filters > 0)
    if not any(is_confined):
        return
    subject = "the process runs"
    if not all(is_confined):
        subject = f"{sum(is_confined)} of the process's {len(is_confined)} threads run"
    yield Check(
        "note",
        TOPIC,
        f"{subject} under a system-call filter. The agent then makes only calls that both "
        "systemd's @system-service and the default container profile allow. What this filter "
        "allows, and whether it kills the process for any other call, cannot be seen from here: "
        "if it is stricter than those two, attach to a test copy first",
    )
