"""Speaks HotSpot's attach protocol: opens the socket, and sends the JVM a request."""

import contextlib
import os
import re
import signal
import socket
import stat
import time
from collections.abc import Iterator

from recorder.agent.status import listen_failure
from recorder.errors import RecorderError
from recorder.jvm.folder import has_open_socket, socket_name, temporary_folder
from recorder.jvm.phase import seems_to_be_ending
from recorder.jvm.safety import dynamic_loading_error, require_safe_to_signal
from recorder.target.files import open_temporary_folder
from recorder.target.placing import private_file
from recorder.target.process import Process
from recorder.target.sockets import connect

_SOCKET_SECONDS = 30
_REPLY_SECONDS = 60
_LONGEST_REPLY = 64 << 20  # A line for each class loader.


def open_connection(process: Process) -> socket.socket:
    """Connects to the JVM. It is signalled only if it has no socket yet, and that is safe."""
    path = temporary_folder(process)
    folder = open_temporary_folder(process, path)
    try:
        if connection := connect(process, folder, socket_name(process)):
            return connection
        if has_open_socket(process, path):
            # Opened by somebody else just now, or beyond our reach: a signal would only dump.
            if connection := connect(process, folder, socket_name(process)):
                return connection
            raise RecorderError(
                f"cannot connect to JVM {process.pid}'s {path}/{socket_name(process)}: "
                "check its owner and mode, and that the JVM is not hung"
            )
        require_safe_to_signal(process, path)
        with _trigger_file(process, folder, path):
            process.send_signal(signal.SIGQUIT)
            return _await_socket(process, folder)
    finally:
        os.close(folder)


def ask(
    process: Process,
    connection: socket.socket,
    request: tuple[str, str, str, str],
    seconds: float | None = _REPLY_SECONDS,
) -> str:
    """Sends a command and its three arguments. The reply's first line is its status."""
    try:
        connection.settimeout(seconds)
        connection.sendall(b"".join(os.fsencode(word) + b"\0" for word in ("1", *request)))
        with connection.makefile("rb") as stream:
            return stream.read(_LONGEST_REPLY).decode(errors="replace")
    except OSError as error:
        process.require_running()
        raise RecorderError(f"JVM {process.pid} did not answer the attach: {error}") from None


def load_library(process: Process, connection: socket.socket, path: str, options: str) -> None:
    """Has the JVM load the library and call its Agent_OnAttach."""
    reply = ask(process, connection, ("load", path, "true", options))
    if "EnableDynamicAgentLoading" in reply:
        raise dynamic_loading_error(process)
    if reason := load_failure(reply):
        process.require_running()
        raise RecorderError(f"JVM {process.pid} did not load the agent: {reason}")


def load_failure(reply: str) -> str | None:
    """The reason in a reply to `load`. The first line alone is no guide: JDK 21 always says 0."""
    status, _, rest = reply.partition("\n")
    detail = " ".join(rest.split())
    returned = re.fullmatch(r"(?:return code: )?(-?\d{1,9})", detail)
    if status == "0" and returned:
        return listen_failure(int(returned[1])) if int(returned[1]) else None
    if not reply:
        return "it closed the connection, as it does to users other than its own"
    return detail or f"it gave status {status} and no reason"


@contextlib.contextmanager
def _trigger_file(process: Process, folder: int, path: str) -> Iterator[None]:
    """The file whose presence turns SIGQUIT from "dump the threads" into "open the socket"."""
    name = f".attach_pid{process.inner_pid}"
    with contextlib.ExitStack() as cleanup:
        try:
            _remove_leftover(process, folder, name)
            cleanup.enter_context(private_file(process, folder, name))
        except FileExistsError:
            raise RecorderError(
                f"{path}/{name} is in the way, and is not a file of JVM {process.pid}'s user: "
                "remove it"
            ) from None
        except OSError as error:
            raise RecorderError(
                f"JVM {process.pid} needs a writable {path} for attach ({error.strerror}): "
                "mount one"
            ) from None
        yield


def _remove_leftover(process: Process, folder: int, name: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        found = os.stat(name, dir_fd=folder, follow_symlinks=False)
        if stat.S_ISREG(found.st_mode) and found.st_uid == process.uid:
            os.unlink(name, dir_fd=folder)


def _await_socket(process: Process, folder: int) -> socket.socket:
    deadline = time.monotonic() + _SOCKET_SECONDS
    pause = 0.0005
    while time.monotonic() < deadline:
        time.sleep(pause)
        if connection := connect(process, folder, socket_name(process)):
            return connection
        process.require_running()
        pause = min(pause * 1.3, 0.1)
    reason = "it may be hung, frozen, or out of file descriptors"
    if seems_to_be_ending(process):
        reason = "it seems to be ending, since one of its own threads is gone"
    raise RecorderError(
        f"JVM {process.pid} did not open its attach socket in {_SOCKET_SECONDS} s: {reason}"
    )
