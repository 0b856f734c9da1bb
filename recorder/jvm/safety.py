"""Decides whether SIGQUIT may be sent to make a JVM open its attach socket.

That signal kills a process that does not catch it, and makes a JVM whose attach mechanism is off
print a thread dump.
"""

import signal
import time

from recorder.errors import RecorderError
from recorder.jvm.flags import attach_flags
from recorder.jvm.perfdata import read_counters
from recorder.target.files import stat_inside
from recorder.target.process import Process

START_UP_SECONDS = 10
_POLL_SECONDS = 0.01
# The kernel keeps 15 characters of a thread's name.
_DISPATCHER, _LISTENER = "Signal Dispatch", "Attach Listener"
_VM_THREAD, _SERVICE = "VM Thread", "Service Thread"
_USE_AGENTPATH = "restart it without, or with -agentpath (see `recorder agent-path --help`)"


def socket_name(process: Process) -> str:
    return f".java_pid{process.inner_pid}"


def has_open_socket(process: Process) -> bool:
    """Whether the JVM listens, and its socket's file is there. Nothing is connected to."""
    name = socket_name(process)
    return stat_inside(process, f"/tmp/{name}") is not None and process.holds_socket(name)


def wait_for_start_up(process: Process) -> None:
    """Gives a JVM that was launched a moment ago the time to get ready for signals."""
    while process.age_seconds() < START_UP_SECONDS and _is_starting(process):
        time.sleep(_POLL_SECONDS)


def _is_starting(process: Process) -> bool:
    if not process.is_jvm():
        return process.status()["Name"] == "java"
    names = set(process.threads().values())
    if _LISTENER in names:
        # Under -Xrs the thread comes first. It binds its socket to a draft name, and renames it.
        name = socket_name(process)
        return not process.holds_socket(name) or bool(stat_inside(process, f"/tmp/{name}.tmp"))
    # Each of these comes after the JVM has set up its signals; an old one names no threads.
    return _SERVICE not in names and not read_counters(process).get("sun.rt.createVmEndTime")


def require_hotspot(process: Process) -> None:
    maps = process.read("maps")
    if b"/libjvm.so" not in maps:
        raise RecorderError(
            f"process {process.pid} ({process.name}) is not a JVM: `recorder list` shows the JVMs, "
            "and --pid attaches to other programs"
        )
    if b"/libj9vm" in maps:
        raise RecorderError(
            f"process {process.pid} is OpenJ9, and attach needs HotSpot: "
            "start it with `recorder run` to get native stacks"
        )


def require_attach_allowed(process: Process) -> None:
    _require_allowed(process, attach_flags(process, read_counters(process)))


def require_safe_to_signal(process: Process) -> None:
    """Returns only if SIGQUIT will open the socket, and do nothing else."""
    counters = read_counters(process)
    flags = attach_flags(process, counters)
    _require_allowed(process, flags)
    names = set(process.threads().values())
    has_no_dispatcher = _VM_THREAD in names and _DISPATCHER not in names
    if flags.get("ReduceSignalUsage") or has_no_dispatcher or not process.catches(signal.SIGQUIT):
        raise RecorderError(
            f"JVM {process.pid} has no attach socket, and does not handle the signal that asks "
            f"for one, as under -Xrs: {_USE_AGENTPATH}"
        )
    left = stat_inside(process, f"/tmp/{socket_name(process)}")
    if left and process.uid not in (0, left.st_uid):
        raise RecorderError(
            f"JVM {process.pid} could not replace /tmp/{socket_name(process)}, "
            f"which user {left.st_uid} left there: remove it"
        )


def dynamic_loading_error(process: Process) -> RecorderError:
    return RecorderError(
        f"JVM {process.pid} runs with -XX:-EnableDynamicAgentLoading: {_USE_AGENTPATH}"
    )


def _require_allowed(process: Process, flags: dict[str, bool]) -> None:
    if flags.get("DisableAttachMechanism"):
        raise RecorderError(
            f"JVM {process.pid} runs with -XX:+DisableAttachMechanism: {_USE_AGENTPATH}"
        )
    if flags.get("EnableDynamicAgentLoading") is False:
        raise dynamic_loading_error(process)
