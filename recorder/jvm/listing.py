"""Finds the JVMs on this machine. It only reads: no process is connected to or signalled."""

import os
import pwd
from dataclasses import dataclass

from recorder.agent.remote import socket_prefix
from recorder.errors import RecorderError
from recorder.jvm.perfdata import Counters, read_counters
from recorder.target.files import read_inside
from recorder.target.process import Process

_TAKE_A_VALUE = {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-modules"}
_TAKE_A_VALUE |= {"--add-opens", "--add-exports", "--add-reads", "--patch-module", "--source"}


@dataclass(frozen=True)
class Jvm:
    pid: int
    user: str
    version: str | None
    main: str
    """The main class, jar or module."""
    rss: int
    in_container: bool | None
    """Whether it has a mount namespace other than ours; None if we may not look."""
    recording: bool | None
    """Whether the agent's control socket is open; None if we may not look."""


def find_jvms() -> list[Jvm]:
    found = []
    for pid in sorted(int(name) for name in os.listdir("/proc") if name.isdigit()):
        try:
            if jvm := describe(Process.find(pid)):
                found.append(jvm)
        except (RecorderError, OSError):
            continue  # It ended while we looked.
    return found


def describe(process: Process) -> Jvm | None:
    """None if the process is no JVM."""
    rss = process.status_bytes("VmRSS")
    user, main = _user_name(process.uid), main_of(process)
    try:
        if not process.is_jvm():
            return None
    except RecorderError:  # Another user's: only its name tells.
        is_java = process.name == "java"
        return Jvm(process.pid, user, None, main, rss, None, None) if is_java else None
    mounts = (os.readlink(f"/proc/{pid}/ns/mnt") for pid in ("self", process.pid))
    version = _version(process, read_counters(process))
    recording = process.holds_socket(socket_prefix(process))
    return Jvm(process.pid, user, version, main, rss, len(set(mounts)) > 1, recording)


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def main_of(process: Process) -> str:
    program, *arguments = process.arguments() or [process.name]
    if os.path.basename(program) == "java":
        for before, word in zip([program, *arguments], arguments, strict=False):
            if not word.startswith(("-", "@")) and before not in _TAKE_A_VALUE:
                return word
    return os.path.basename(program)


def _version(process: Process, counters: Counters) -> str | None:
    if version := counters.get("java.property.java.version"):
        return str(version)
    library = next((m.path for m in process.mappings("/libjvm.so")), "")
    for levels in (3, 5):  # lib/server/libjvm.so, or JDK 8's jre/lib/amd64/server/libjvm.so.
        release = read_inside(process, f"{library.rsplit('/', levels)[0]}/release", 1 << 16)
        for line in (release or b"").decode(errors="replace").splitlines():
            if line.startswith("JAVA_VERSION="):
                return line.partition("=")[2].strip('"')
    return None
