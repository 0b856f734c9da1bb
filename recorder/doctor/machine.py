"""Checks this installation and this machine."""

import os
import shutil
from collections.abc import Iterator

from recorder.agent.builds import agent_path, installed_builds
from recorder.agent.options import check
from recorder.doctor.finding import Check, checked
from recorder.jvm.listing import find_jvms
from recorder.ptrace.permission import yama_scope


def examine_machine() -> Iterator[Check]:
    yield checked("Agent", _agent_loads)
    yield Check("ok", "Builds", ", ".join(installed_builds()) or "none")
    if os.geteuid() == 0:
        yield Check("ok", "User", "root, who may attach to any user's process")
    else:
        yield Check("note", "User", "not root, so only this user's processes can be attached to")
    if (scope := yama_scope()) == 3 or (scope and os.geteuid() != 0):
        message = f"kernel.yama.ptrace_scope is {scope}, which restricts --pid; --jvm does not mind"
        yield Check("note", "ptrace", message)
    if not shutil.which("valgrind"):
        yield Check("note", "valgrind", "not installed; only `recorder cache` needs it")
    yield Check("ok", "JVMs", f"{len(find_jvms())} running; --jvm PID examines one")


def _agent_loads() -> str:
    check([])
    return str(agent_path())
