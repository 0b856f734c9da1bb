"""Reads those pages of another process that are resident, and so brings in no other."""

import contextlib
import os
import socket
from collections.abc import Iterator

import numpy as np

from recorder.agent.channel import Channel
from recorder.attaching import turn_at
from recorder.errors import RecorderError
from recorder.inspection.arrays import Array
from recorder.jvm.loading import make_agent_listen
from recorder.target.process import Process, access_error

PAGE = os.sysconf("SC_PAGE_SIZE")
# The kernel locks the address space for one question. This much also stays in the cache.
_WINDOW = 1 << 20
_PRESENT, _SWAPPED, _OF_FILE, _GUARD = (np.uint64(1 << bit) for bit in (63, 62, 61, 58))


class Pages:
    def __init__(self, memory: int, pagemap: int) -> None:
        self._memory, self._pagemap = memory, pagemap
        self._buffer = np.empty(_WINDOW // 8, np.uint64)
        self.swapped_bytes = 0
        """What `runs` has passed over."""

    def close(self) -> None:
        os.close(self._memory)
        os.close(self._pagemap)

    def runs(self, start: int, end: int, *, of_files: bool = True) -> Iterator[tuple[int, Array]]:
        """Each stretch of resident words with its address. It is valid until the next."""
        for first in range(start // PAGE * PAGE, end, 16 * _WINDOW):
            entries = self._entries(first, min(first + 16 * _WINDOW, end))
            is_swapped = entries & (_SWAPPED | _GUARD) == _SWAPPED
            self.swapped_bytes += PAGE * int(np.count_nonzero(is_swapped))
            wanted = entries & (_PRESENT if of_files else _PRESENT | _OF_FILE) == _PRESENT
            edges = (first + PAGE * np.flatnonzero(np.diff(wanted, prepend=0, append=0))).tolist()
            for run_start, run_end in zip(edges[::2], edges[1::2], strict=True):
                yield from self._read(max(run_start, start), min(run_end, end))

    def resident_bytes(self, start: int, end: int) -> int:
        return PAGE * sum(
            int(np.count_nonzero(self._entries(first, min(first + 16 * _WINDOW, end)) & _PRESENT))
            for first in range(start // PAGE * PAGE, end, 16 * _WINDOW)
        )

    def resident_share(self, start: int, size: int) -> float:
        pages = (start + size - 1) // PAGE - start // PAGE + 1
        return self.resident_bytes(start, start + size) / (pages * PAGE)

    def peek(self, address: int, size: int) -> bytes:
        """Fewer bytes, or none, from the first page that is not resident."""
        if not 0 < address < 1 << 57:
            return b""
        first, count = address // PAGE, (address + size - 1) // PAGE - address // PAGE + 1
        top_bytes = os.pread(self._pagemap, 8 * count, 8 * first)[7::8]
        present = next((i for i, byte in enumerate(top_bytes) if byte < 0x80), len(top_bytes))
        try:
            wanted = min(size, (first + present) * PAGE - address)
            return os.pread(self._memory, wanted, address) if present else b""
        except OSError:  # It was unmapped just now.
            return b""

    def word(self, address: int) -> int:
        """0 where it is not resident."""
        return int.from_bytes(self.peek(address, 8), "little")

    def _entries(self, first: int, end: int) -> Array:
        count = (end - first + PAGE - 1) // PAGE
        return np.frombuffer(os.pread(self._pagemap, 8 * count, first // PAGE * 8), np.uint64)

    def _read(self, start: int, end: int) -> Iterator[tuple[int, Array]]:
        for at in range(start, end, _WINDOW):
            with contextlib.suppress(OSError):  # It was unmapped just now.
                wanted = self._buffer[: (min(at + _WINDOW, end) - at) // 8]
                yield at, wanted[: os.preadv(self._memory, [wanted.data], at) // 8]


def open_pages(process: Process, channel: Channel) -> Pages:
    """Where ptrace is not allowed, a JVM's agent opens the two files for us."""
    try:
        return Pages(
            *(os.open(f"/proc/{process.pid}/{n}", os.O_RDONLY) for n in ("mem", "pagemap"))
        )
    except PermissionError as error:
        if not process.is_jvm():
            raise access_error(process.pid, error) from None
    except OSError as error:
        process.require_running()
        raise RecorderError(
            f"this kernel does not show the pages of process {process.pid} ({error.strerror}); "
            "`recorder diagnose` needs less"
        ) from None
    with turn_at(process):
        make_agent_listen(process, "inspect")
        ours, theirs = socket.socketpair()
        with ours, theirs:
            channel.request("open-memory", theirs.fileno())
            return Pages(*socket.recv_fds(ours, 1, 2)[1])
