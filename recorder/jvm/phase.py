"""Tells a JVM that can take an agent from one that is still starting or already ending."""

import contextlib
import os
import signal
import time

from recorder.errors import RecorderError
from recorder.jvm.flags import attach_flags
from recorder.jvm.folder import socket_name, temporary_folder
from recorder.jvm.perfdata import counters_file, read_counters
from recorder.jvm.structs import java_threads
from recorder.target.files import stat_inside
from recorder.target.process import Process

START_UP_SECONDS = 10
_POLL_SECONDS = 0.01
# The main thread, two for references, and the one that answers signals or the attach socket.
_THREADS_FOR_ATTACH = 4


def wait_for_start_up(process: Process) -> None:
    """Gives a JVM that was launched a moment ago the time to get ready for an attach."""
    while process.age_seconds() < START_UP_SECONDS and _may_be_starting(process):
        time.sleep(_POLL_SECONDS)


def require_running_jvm(process: Process) -> None:
    """Refuses only what is certain: a JVM whose phase cannot be told passes."""
    # At its end a JVM deletes its counters. So may a cleaner of /tmp.
    counters = counters_file(process)
    if counters and counters.is_deleted and seems_to_be_ending(process):
        raise RecorderError(f"JVM {process.pid} is ending: it has shut down, and runs no Java")
    if _has_started(process) is False:
        raise starting_error(process)


def starting_error(process: Process) -> RecorderError:
    return RecorderError(
        f"JVM {process.pid} is still starting, after {process.age_seconds():.0f} s: try again "
        "once it runs, or record from the start with `recorder run`"
    )


def is_java_launcher(process: Process) -> bool:
    with contextlib.suppress(OSError):
        if os.path.basename(os.readlink(f"/proc/{process.pid}/exe")) == "java":
            return True
    return b"/libjli.so" in process.read("maps")


def seems_to_be_ending(process: Process) -> bool:
    """The thread for periodic tasks is the first that a JVM stops."""
    return _lacks_thread(process, "VM Periodic Task Thread")


def lacks_signal_thread(process: Process) -> bool:
    return _lacks_thread(process, "Signal Dispatcher")


def _lacks_thread(process: Process, name: str) -> bool:
    """A hint, never a proof: names change between versions, and an old JVM gives none."""
    return _has_thread(process, "Finalizer") and not _has_thread(process, name)


def _has_thread(process: Process, name: str) -> bool:
    # The kernel keeps 15 characters: the first, or from JDK 26 those at both ends.
    return not {name[:15], f"{name[:7]}..{name[-6:]}"}.isdisjoint(process.threads().values())


def _may_be_starting(process: Process) -> bool:
    if not process.is_jvm():
        return is_java_launcher(process)
    has_started = _has_started(process)
    if has_started is None:
        has_started = _has_thread(process, "Service Thread")  # It follows the one for signals.
    return not has_started or _is_opening_socket(process)


def _has_started(process: Process) -> bool | None:
    """Whether it has set up its signals. None if neither its counters nor its memory tell."""
    counters = read_counters(process)
    if counters.get("sun.rt.createVmEndTime"):
        return True
    # Agents and debuggers can hold up that counter for long, while an attach would work.
    if threads := java_threads(process):
        has_lost_main = threads.all > 0 and threads.not_daemons == 0
        # The last of those four may still be installing its handler.
        if has_lost_main or threads.all != _THREADS_FOR_ATTACH:
            return has_lost_main or threads.all > _THREADS_FOR_ATTACH
    if counters and int(counters.get("java.threads.live", 0)) < _THREADS_FOR_ATTACH:
        return False
    return None


def _is_opening_socket(process: Process) -> bool:
    """Under -Xrs a JVM opens its socket unasked, on another thread, and under a draft name."""
    folder = temporary_folder(process)
    if process.holds_socket(socket_name(process)):
        return stat_inside(process, f"{folder}/{socket_name(process)}.tmp") is not None
    if process.catches(signal.SIGQUIT):
        return False
    return not attach_flags(process, read_counters(process)).values.get("DisableAttachMechanism")
