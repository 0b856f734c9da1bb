"""What `doctor` says of a seccomp filter, and which threads `attach --pid` may borrow."""

import json
import shutil

from recorder.ptrace.choice import threads_to_borrow
from recorder.target.process import Process
from recorder.target.seccomp import confinement
from tests.support import c_program, cannot_run_here, recorder
from tests.support.attaching import ready, record_a_leak, require_ptrace, require_undisturbed


def seccomp_findings(pid):
    findings = json.loads(recorder("doctor", "--pid", pid, "-j").stdout)["findings"]
    return [finding["message"] for finding in findings if finding["topic"] == "Seccomp"]


def test_doctor_reports_a_filter_and_promises_nothing(launch):
    require_ptrace()
    program = ready(launch([c_program("confined")]))
    [message] = seccomp_findings(program.pid)
    assert "the process runs under" in message and "cannot be seen" in message
    verdict = recorder("doctor", "--pid", program.pid).stdout.splitlines()[-1]
    assert verdict.startswith("Attach will work if the seccomp filter allows it")
    require_undisturbed(program)


def test_a_thread_with_a_filter_of_its_own_is_reported_and_never_borrowed(launch):
    require_ptrace()
    plain = ready(launch([c_program("attached")]))
    if confinement(Process.find(plain.pid)).filters:
        cannot_run_here("the tests themselves run under a seccomp filter")
    assert seccomp_findings(plain.pid) == []

    program = ready(launch([c_program("confined"), "worker"]))
    assert seccomp_findings(program.pid)[0].startswith("1 of the process's 2 threads")
    assert list(threads_to_borrow(Process.find(program.pid))) == [program.pid]


def test_a_program_that_is_named_like_a_helper_thread(launch, tmp_path):
    require_ptrace()
    program = ready(launch([shutil.copy(c_program("attached"), tmp_path / "jfr-upload")]))
    record_a_leak(program, tmp_path / "out.jfr", flag="--pid")
