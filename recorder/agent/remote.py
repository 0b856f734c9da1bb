"""The channel to the agent in another process: a Unix socket in its temporary folder."""

import contextlib
import os
import socket
import time

from recorder.agent.status import Reply, Status, parse_reply
from recorder.errors import NotRecordingError, RecorderError
from recorder.target.files import open_temporary_folder
from recorder.target.process import Process
from recorder.target.sockets import connect

_REPLY_SECONDS = 60
_DYING_SECONDS = 1
_LONGEST_REPLY = 1 << 20


def socket_prefix(process: Process) -> str:
    """How the name of that process's control socket begins."""
    return f".jfr-recorder-{process.inner_pid}-"


class RemoteChannel:
    """Makes one connection for each request, and checks each time who answers."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._folder: int | None = open_temporary_folder(process)
        self._has_moved = False
        self._socket_name: str | None = None
        self._watcher: socket.socket | None = None

    def request(self, text: str, fd: int | None = None) -> Reply:
        with self._send(text, fd) as connection:
            return self._receive(connection)

    def watch(self) -> None:
        with contextlib.suppress(NotRecordingError):
            self._watcher = self._send("wait", None)

    def wait(self, timeout: float) -> Status | None:
        if self._watcher is None:
            raise self.not_recording()
        self._watcher.settimeout(timeout)
        try:
            has_reply = bool(self._watcher.recv(1, socket.MSG_PEEK))
        except (TimeoutError, BlockingIOError):
            return None
        except ConnectionError:
            has_reply = False
        if not has_reply:
            self._let_a_death_show()
            raise self.not_recording()
        return Status.from_reply(self._receive(self._watcher))

    def _let_a_death_show(self) -> None:
        """The agent's threads, and so its sockets, may be gone before the first thread is."""
        deadline = time.monotonic() + _DYING_SECONDS
        while self.is_alive() and time.monotonic() < deadline:
            time.sleep(_DYING_SECONDS / 100)

    def is_alive(self) -> bool:
        return not self._process.is_exiting()

    def close(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
            self._watcher = None
        if self._folder is None:
            return
        if self._socket_name and not self.is_alive():
            # A process that was killed leaves its socket behind.
            with contextlib.suppress(OSError):
                os.unlink(self._socket_name, dir_fd=self._folder)
        os.close(self._folder)
        self._folder = None

    def _connect(self) -> socket.socket:
        if self._folder is None:
            raise self.not_recording()
        if self._socket_name and (known := connect(self._process, self._folder, self._socket_name)):
            return known
        prefix = socket_prefix(self._process)
        for name in os.listdir(f"/proc/self/fd/{self._folder}"):
            if name.startswith(prefix) and (found := connect(self._process, self._folder, name)):
                self._socket_name = name
                return found
        if self._move_to_its_folder():
            return self._connect()
        raise self.not_recording()

    def _move_to_its_folder(self) -> bool:
        """Where /tmp cannot be written, the agent listens in the JVM's own temporary folder."""
        if self._folder is None or self._has_moved:
            return False
        with contextlib.suppress(RecorderError, OSError):
            path = self._process.socket_path(socket_prefix(self._process))
            if path and os.path.dirname(path) != "/tmp":
                folder = open_temporary_folder(self._process, os.path.dirname(path))
                os.close(self._folder)
                self._folder, self._has_moved = folder, True
        return self._has_moved

    def _send(self, text: str, fd: int | None) -> socket.socket:
        if self._process.is_stopped():
            self._process.require_running()
        connection = self._connect()
        line = os.fsencode(text) + b"\n"
        try:
            connection.settimeout(_REPLY_SECONDS)
            sent = 0 if fd is None else socket.send_fds(connection, [line], [fd])
            if sent < len(line):
                connection.sendall(line[sent:], socket.MSG_NOSIGNAL)
        except OSError:
            connection.close()
            raise self.not_recording() from None
        return connection

    def _receive(self, connection: socket.socket) -> Reply:
        connection.settimeout(_REPLY_SECONDS)
        try:
            with connection.makefile("rb") as stream:
                line = stream.readline(_LONGEST_REPLY)
        except TimeoutError:
            self._process.require_running()
            raise RecorderError(
                f"the agent in process {self._process.pid} did not answer in {_REPLY_SECONDS} s; "
                "its file is whole up to the last flush"
            ) from None
        except ConnectionError:
            line = b""
        if not line:
            raise self.not_recording()
        return parse_reply(line)

    def not_recording(self) -> NotRecordingError:
        state = "is not being recorded; `recorder attach` starts a recording"
        return NotRecordingError(
            f"process {self._process.pid} {state if self.is_alive() else 'has exited'}"
        )
