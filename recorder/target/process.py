"""The facts about a process that /proc gives. Reading them does not disturb it."""

import contextlib
import os
import signal
from collections.abc import Iterator
from dataclasses import dataclass

from recorder.errors import RecorderError

_DELETED = " (deleted)"
# Positions in /proc/PID/stat, counted from the field after the name.
_STATE, _FLAGS, _THREAD_COUNT, _START_TICKS = 0, 6, 17, 19
_PF_EXITING = 4
_AGENT_THREAD = "jfr-control"


@dataclass(frozen=True)
class MappedRange:
    """A range of a process's address space."""

    start: int
    end: int
    permissions: str
    offset: int
    path: str

    @property
    def name(self) -> str:
        """The file's base name, also once the file is deleted."""
        return self.path.removesuffix(_DELETED).rpartition("/")[2]


@dataclass(frozen=True)
class Process:
    """A process, told from a later one with the same pid by its start time."""

    pid: int
    inner_pid: int
    """Its pid in its own PID namespace."""
    uid: int
    gid: int
    name: str
    start_ticks: int

    @classmethod
    def find(cls, pid: int) -> "Process":
        """The live process with that pid, or an error that says what the number is instead."""
        status = _parse_status(_read(pid, "status"))
        if int(status["Tgid"]) != pid:
            raise RecorderError(f"{pid} is a thread of process {status['Tgid']}: give that PID")
        process = cls(
            pid=pid,
            inner_pid=int(status.get("NSpid", str(pid)).split()[-1]),
            uid=int(status["Uid"].split()[1]),
            gid=int(status["Gid"].split()[1]),
            name=status["Name"],
            start_ticks=int(_stat(pid)[_START_TICKS]),
        )
        if not process.is_alive():
            raise RecorderError(f"process {pid} has exited")
        return process

    def read(self, name: str) -> bytes:
        """The content of /proc/PID/NAME."""
        return _read(self.pid, name)

    def status(self, thread: int | None = None) -> dict[str, str]:
        """The fields of the process's status file, or of one thread's."""
        return _parse_status(self.read("status" if thread is None else f"task/{thread}/status"))

    def status_bytes(self, name: str) -> int:
        """A size from the status file, such as VmRSS; 0 if it has none."""
        return int(self.status().get(name, "0").split()[0]) * 1024

    def is_alive(self) -> bool:
        try:
            stat = _stat(self.pid)
        except RecorderError:
            return False
        # The first thread may end before the others, and shows as a zombie until they do.
        ended = stat[_STATE] in (b"Z", b"X") and int(stat[_THREAD_COUNT]) <= 1
        return int(stat[_START_TICKS]) == self.start_ticks and not ended

    def is_exiting(self) -> bool:
        """True from the moment the process begins to die, which is before its sockets close."""
        try:
            stat = _stat(self.pid)
        except RecorderError:
            return True
        return int(stat[_START_TICKS]) != self.start_ticks or bool(int(stat[_FLAGS]) & _PF_EXITING)

    def is_stopped(self) -> bool:
        try:
            return _stat(self.pid)[_STATE] == b"T"
        except RecorderError:
            return False

    def require_running(self) -> None:
        """Refuses a process that could not answer."""
        if not self.is_alive():
            raise RecorderError(f"process {self.pid} has exited")
        if self.is_stopped():
            raise RecorderError(
                f"process {self.pid} is stopped: continue it first, with kill -CONT {self.pid}"
            )

    def age_seconds(self) -> float:
        with open("/proc/uptime", "rb") as uptime:
            now = float(uptime.read().split()[0])
        return now - self.start_ticks / os.sysconf("SC_CLK_TCK")

    def arguments(self) -> list[str]:
        return [os.fsdecode(word) for word in self.read("cmdline").split(b"\0")[:-1]]

    def environment(self) -> dict[str, str]:
        """The environment with which the process started."""
        entries = (os.fsdecode(entry).partition("=") for entry in self.read("environ").split(b"\0"))
        return {name: value for name, equals, value in entries if name and equals}

    def threads(self) -> dict[int, str]:
        """The name of each thread, by its id."""
        names = {}
        try:
            ids = os.listdir(f"/proc/{self.pid}/task")
        except OSError as error:
            raise access_error(self.pid, error) from None
        for thread in ids:
            try:
                names[int(thread)] = os.fsdecode(self.read(f"task/{thread}/comm")).rstrip("\n")
            except RecorderError:
                continue
        return names

    def mappings(self, containing: str = "") -> list[MappedRange]:
        """The mappings that have a name: files, and the likes of [stack]."""
        found = []
        wanted = os.fsencode(containing)
        for line in self.read("maps").split(b"\n"):
            columns = line.split(None, 5) if wanted in line else []
            if len(columns) == 6:
                start, end = (int(address, 16) for address in columns[0].split(b"-"))
                permissions, offset = columns[1].decode(), int(columns[2], 16)
                found.append(MappedRange(start, end, permissions, offset, os.fsdecode(columns[5])))
        return found

    def is_jvm(self) -> bool:
        return b"/libjvm.so" in self.read("maps")

    def holds_socket(self, prefix: str) -> bool:
        """Whether it has open a Unix socket whose file name began so. Nothing is connected to."""
        return self.socket_path(prefix) is not None

    def socket_path(self, prefix: str) -> str | None:
        """The path to which it bound a Unix socket that it has open, and whose name began so."""
        marker = f"/{prefix}".encode()
        rows = (
            line.split(None, 7) for line in self.read("net/unix").split(b"\n") if marker in line
        )
        sockets = {f"socket:[{int(row[6])}]": row[7] for row in rows if len(row) == 8}
        held = (sockets[file] for file in self._open_files() if file in sockets) if sockets else ()
        return next(map(os.fsdecode, held), None)

    def _open_files(self) -> Iterator[str]:
        """The program's, and then the agent's, whose threads have a table of their own."""
        yield from _links_in(f"/proc/{self.pid}/fd")
        for thread, name in self.threads().items():
            if name == _AGENT_THREAD:
                yield from _links_in(f"/proc/{self.pid}/task/{thread}/fd")

    def catches(self, number: signal.Signals) -> bool:
        return bool(int(self.status()["SigCgt"], 16) >> (number - 1) & 1)

    def send_signal(self, number: signal.Signals) -> None:
        """Signals this process, and never a later one that was given its pid."""
        try:
            handle = os.open(f"/proc/{self.pid}", os.O_RDONLY | os.O_DIRECTORY)
            try:
                self.require_running()
                try:
                    signal.pidfd_send_signal(handle, number)
                except (AttributeError, OSError):  # Before Linux 5.1, or under a seccomp filter.
                    self.require_running()
                    os.kill(self.pid, number)
            finally:
                os.close(handle)
        except OSError as error:
            raise access_error(self.pid, error) from None


def thread_count(pid: int) -> int:
    return int(_stat(pid)[_THREAD_COUNT])


def access_error(pid: int, error: OSError) -> RecorderError:
    """Explains why something under /proc/PID could not be used."""
    if isinstance(error, FileNotFoundError | ProcessLookupError):
        return RecorderError(f"there is no process {pid}; `recorder list` shows the JVMs")
    if not isinstance(error, PermissionError):
        return RecorderError(f"cannot inspect process {pid}: {error.strerror}")
    if os.geteuid() == 0:
        return RecorderError(
            f"not allowed to inspect process {pid}: in a container, run as that process's user "
            "or add the capability SYS_PTRACE"
        )
    return RecorderError(
        f"not allowed to inspect process {pid}, which is another user's or has raised privileges: "
        "run as its user, or as root"
    )


def _links_in(folder: str) -> Iterator[str]:
    with contextlib.suppress(FileNotFoundError):  # The thread has ended.
        for name in os.listdir(folder):
            with contextlib.suppress(OSError):
                yield os.readlink(f"{folder}/{name}")


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return file.read()
    except OSError as error:
        raise access_error(pid, error) from None


def _stat(pid: int) -> list[bytes]:
    return _read(pid, "stat").rpartition(b")")[2].split()


def _parse_status(content: bytes) -> dict[str, str]:
    lines = (line.partition(":") for line in os.fsdecode(content).split("\n"))
    return {name: value.strip() for name, _, value in lines}
