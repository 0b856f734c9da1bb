"""Decides whether SIGQUIT may be sent to make a JVM open its attach socket.

That signal kills a process that does not catch it, and makes a JVM whose attach mechanism is off
print a thread dump.
"""

import signal

from recorder.errors import RecorderError
from recorder.jvm.flags import attach_flags
from recorder.jvm.folder import socket_name
from recorder.jvm.perfdata import read_counters
from recorder.jvm.phase import is_java_launcher, lacks_signal_thread, starting_error
from recorder.target.files import stat_inside
from recorder.target.process import Process

_USE_AGENTPATH = "restart it without, or with -agentpath (see `recorder agent-path --help`)"


def require_hotspot(process: Process) -> None:
    maps = process.read("maps")
    if b"/libjvm.so" not in maps:
        if process.is_exiting():  # It has given up its memory, which can take seconds.
            raise RecorderError(
                f"process {process.pid} is ending, or at least its first thread is, and attach "
                "needs that one"
            )
        if is_java_launcher(process):
            raise starting_error(process)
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
    _require_allowed(process, attach_flags(process, read_counters(process)).values)


def require_safe_to_signal(process: Process, folder: str) -> None:
    """Returns only if SIGQUIT will open the socket, and do nothing else."""
    flags = attach_flags(process, read_counters(process))
    _require_allowed(process, flags.values)
    has_none = f"JVM {process.pid} has no attach socket, and"
    if flags.values.get("ReduceSignalUsage"):
        raise RecorderError(
            f"{has_none} under -Xrs does not handle the signal that asks for one: {_USE_AGENTPATH}"
        )
    if not process.catches(signal.SIGQUIT):
        raise RecorderError(
            f"{has_none} does not handle SIGQUIT, which asks for one; native code may have reset "
            "that signal: restart it with -agentpath (see `recorder agent-path --help`)"
        )
    # A program that embeds a JVM under -Xrs may have a handler of its own.
    if not flags.are_certain and lacks_signal_thread(process):
        raise RecorderError(
            f"{has_none} shows no thread that would answer the signal that asks for one. It may "
            "be ending, or run with -Xrs; its flags, which would tell, cannot be read from its "
            "memory: run as root, or with the capability SYS_PTRACE"
        )
    left = stat_inside(process, f"{folder}/{socket_name(process)}")
    if left and process.uid not in (0, left.st_uid):
        raise RecorderError(
            f"JVM {process.pid} could not replace {folder}/{socket_name(process)}, "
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
