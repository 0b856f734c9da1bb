"""Checks whether attach will work on a process, with the checks that attach itself makes."""

import contextlib
import os
import re
from collections.abc import Iterator

from recorder.agent.builds import build_for, loaded_agent
from recorder.attaching import Target, running_status
from recorder.doctor.finding import Check, checked
from recorder.doctor.sandbox import examine_sandbox
from recorder.errors import RecorderError
from recorder.jvm.folder import has_open_socket, temporary_folder
from recorder.jvm.listing import describe
from recorder.jvm.phase import require_running_jvm
from recorder.jvm.safety import require_attach_allowed, require_hotspot, require_safe_to_signal
from recorder.ptrace.permission import denial, require_traceable
from recorder.target.files import open_temporary_folder
from recorder.target.memory import Memory
from recorder.target.placing import has_place_for, no_place_error, permits
from recorder.target.platform import platform_of
from recorder.target.process import Process

_FIRST_JDK_THAT_WARNS = 21


def examine_access(process: Process, target: Target) -> Iterator[Check]:
    jvm = describe(process)
    kind = f"Java {jvm.version or 'of unknown version'}, {jvm.main}" if jvm else process.name
    inside = "" if process.inner_pid == process.pid else f", pid {process.inner_pid} inside"
    yield Check("ok", "Process", f"{process.pid}: {kind} (uid {process.uid}{inside})")
    if status := running_status(process):
        message = f"one is running, to {status.file}; `recorder stop {target}` ends it"
        yield Check("problem", "Recording", message)
        yield from (Check("note", "Not seen", notice.message) for notice in status.notices)
        return
    yield checked("Agent", lambda: _agent(process))
    folder = temporary_folder(process) if jvm else "/tmp"
    yield checked("/tmp", lambda: _temporary_folder(process, folder))
    if jvm or target.must_be_jvm:
        yield checked("Attach", lambda: _attach_mechanism(process, folder))
    else:
        yield checked("Attach", lambda: _ptrace(process))
    yield from examine_sandbox(process)
    major = re.match(r"\d+", jvm.version or "") if jvm else None  # Also of "28-ea".
    if major and int(major[0]) >= _FIRST_JDK_THAT_WARNS and not loaded_agent(process):
        message = "the JVM prints a warning, unless it has -XX:+EnableDynamicAgentLoading"
        yield Check("note", "Attach", message)


def _agent(process: Process) -> str:
    platform = platform_of(process)
    if loaded_agent(process):
        return f"the build for {platform} is loaded already, and will be used again"
    if not has_place_for(process, build_for(platform)):
        raise no_place_error(process)
    return f"the build for {platform} can be loaded"


def _temporary_folder(process: Process, path: str) -> str:
    folder = open_temporary_folder(process, path)
    try:
        is_read_only = os.fstatvfs(folder).f_flag & os.ST_RDONLY
        if is_read_only or not permits(process, os.fstat(folder), os.W_OK):
            raise RecorderError(f"the process cannot make a socket in {path}: mount a writable one")
    finally:
        os.close(folder)
    return ("writable" if path == "/tmp" else f"{path} stands in") + ", for the control socket"


def _attach_mechanism(process: Process, folder: str) -> str:
    require_hotspot(process)
    require_running_jvm(process)
    require_attach_allowed(process)
    if has_open_socket(process, folder):
        return "the JVM's attach socket is open, so no signal is needed"
    require_safe_to_signal(process, folder)
    return "the JVM handles SIGQUIT, and will open its attach socket"


def _ptrace(process: Process) -> str:
    require_traceable(process)
    try:
        with contextlib.closing(Memory(process)):
            pass
    except PermissionError:
        raise denial(process) from None
    return "by ptrace"
