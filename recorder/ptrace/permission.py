"""Says whether, and why, a process cannot be attached to through ptrace."""

import os
from pathlib import Path

from recorder.errors import RecorderError
from recorder.target.platform import platform_of
from recorder.target.process import Process
from recorder.target.seccomp import confinement

_YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
_RUN = "start the program with `recorder run`"


class PtraceDeniedError(RecorderError):
    """The kernel does not let this process trace that one."""


def require_traceable(process: Process) -> None:
    """Refuses the processes that ptrace could reach, but where loading would fail or do harm."""
    status = process.status()
    subject = f"process {process.pid} ({process.name})"
    if any(len(set(status[ids].split()[:2])) > 1 for ids in ("Uid", "Gid")):
        raise RecorderError(f"{subject} runs setuid or setgid: record a plain copy of the program")
    if platform_of(process).arch != "x86_64" or os.uname().machine != "x86_64":
        raise RecorderError(f"attach --pid works on x86-64 only: {_RUN}")
    if status["TracerPid"] != "0":
        raise RecorderError(
            f"{subject} is being traced by process {status['TracerPid']}: detach that debugger"
        )
    if confinement(process).is_strict:
        raise RecorderError(f"{subject} is in strict seccomp mode, which the agent cannot run in")
    if "shstk" in status.get("x86_Thread_features", ""):
        raise RecorderError(f"{subject} has a shadow stack: {_RUN}")


def denial(process: Process) -> PtraceDeniedError:
    return PtraceDeniedError(
        f"ptrace of process {process.pid} is not allowed: {_reason(process)}, or {_RUN}"
    )


def yama_scope() -> int:
    return int(_YAMA.read_text()) if _YAMA.exists() else 0


def _reason(process: Process) -> str:
    scope = yama_scope()
    if scope == 3:
        return "kernel.yama.ptrace_scope is 3, which forbids it until the next boot; reboot"
    if os.geteuid() not in (0, process.uid):
        return f"it belongs to user {process.uid}; run as that user or as root"
    if os.geteuid() == 0:
        return "the capability SYS_PTRACE is missing, or seccomp forbids the call; grant it"
    if scope:
        return f"kernel.yama.ptrace_scope is {scope}; run as root, set it to 0"
    return "the process is not dumpable, or seccomp forbids the call; run as root"
