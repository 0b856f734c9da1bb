"""Decides whether a thread may be borrowed to call dlopen.

It may not while it is inside the allocator or the loader, whose locks dlopen takes, or in a signal
handler, which may have interrupted either.
"""

import re
import socket
import struct

from recorder.agent.builds import FILE_PREFIX
from recorder.errors import RecorderError
from recorder.ptrace.thread import Registers, StoppedThread
from recorder.target.memory import Memory, find_symbol
from recorder.target.platform import is_loader
from recorder.target.process import MappedRange, Process

_FUTEX, _RECVFROM, _RECVMSG = 202, 45, 47
# Calls that wait for the outside world: read, poll, select, epoll, accept, receive, sleep, wait,
# signal waits, flock, semaphores, message queues, io_uring, and the restart of any of these.
_IDLE_CALLS = {0, 19, 7, 271, 23, 270, 232, 281, 441, 43, 288, _RECVFROM, _RECVMSG, 35, 230}
_IDLE_CALLS |= {61, 247, 34, 128, 130, 73, 65, 220, 70, 243, 426, 219}
_FUTEX_OPERATION, _FUTEX_WAIT, _FUTEX_WAIT_BITSET, _CONTENDED_LOCK = 0x7F, 0, 9, 2

# The C library, the loader, and what allocators call while they hold a lock.
_SYSTEM_CODE = re.compile(
    rf"lib(c|m|dl|pthread|gcc_s|unwind|stdc\+\+|c\+\+)[-.]|ld-|\[v|\.?{FILE_PREFIX}"
)
_ENTRY_POINTS = ("malloc", "calloc", "realloc", "free")
_MOST_STEPS = 4000
_SYSCALL = b"\x0f\x05"
_SIGRETURN = b"\x48\xc7\xc0\x0f\x00\x00\x00" + _SYSCALL
_STACK_SEARCHED = 1 << 16
_MUTEX = struct.Struct("<iIiIi")
_RECURSIVE = 1


def is_worth_stopping(process: Process, thread_id: int) -> bool:
    """Leaves alone a thread that waits for a lock, or whose `write` a stop would cut short."""
    try:
        words = process.read(f"task/{thread_id}/syscall").split()
    except RecorderError:
        return True
    return len(words) < 5 or _is_idle_call(int(words[0]), *(int(w, 16) for w in words[2:5]))


def _is_idle_call(number: int, second: int, third: int, fourth: int) -> bool:
    if number == _FUTEX:
        operation, value = second & _FUTEX_OPERATION, third & 0xFFFFFFFF
        is_lock = value == _CONTENDED_LOCK or value >= 1 << 31  # glibc's and musl's
        return operation == _FUTEX_WAIT_BITSET or (operation == _FUTEX_WAIT and not is_lock)
    flags = {_RECVFROM: fourth, _RECVMSG: third}.get(number, 0)
    return number in _IDLE_CALLS and not flags & socket.MSG_WAITALL


def loader_lock_owners(memory: Memory, mappings: list[MappedRange]) -> set[tuple[int, int]]:
    """The address and the owner of each held lock of glibc's loader.

    They are its only recursive mutexes, and are found by their form, which unlike their place is
    the same in every version.
    """
    held = set()
    for mapping in mappings:
        if is_loader(mapping.name) and "musl" not in mapping.name and "w" in mapping.permissions:
            data = memory.read(mapping.start, mapping.end - mapping.start)
            for offset in range(0, len(data) - _MUTEX.size, 8):
                lock, count, owner, users, kind = _MUTEX.unpack_from(data, offset)
                if kind == _RECURSIVE and lock in (1, 2) and count and users == 1 and owner > 0:
                    held.add((mapping.start + offset, owner))
    return held


class SafePoints:
    """Judges one stopped thread against the libraries that are loaded at this moment."""

    def __init__(self, process: Process, memory: Memory, thread: StoppedThread) -> None:
        self._process = process
        self._memory = memory
        self._thread = thread
        self._mappings = process.mappings()
        self._code = [mapping for mapping in self._mappings if "x" in mapping.permissions]
        self._entries: dict[str, set[int]] = {}

    def reach(self) -> bool:
        """True if the thread is at a safe point, or a few instructions have brought it to one."""
        thread, registers = self._thread, self._thread.registers()
        if thread.pending_signal or self._is_in_signal_handler(registers):
            return False
        if registers.is_waiting:
            is_safe = self._waits_safely(registers)
        else:
            with thread.signals_held():
                is_safe = self._step_into_own_code()
        return is_safe and not self._holds_loader_lock()

    def _waits_safely(self, registers: Registers) -> bool:
        if not _is_idle_call(registers.orig_rax, registers.rsi, registers.rdx, registers.r10):
            return False
        if registers.orig_rax != _FUTEX or registers.rsi & _FUTEX_OPERATION != _FUTEX_WAIT:
            return True
        # An allocator's own spin lock sleeps like this, by itself or through libc's syscall().
        places = (self._code_at(registers.rip), self._code_at(self._memory.number(registers.rsp)))
        return not any(
            place and not _SYSTEM_CODE.match(place.name) and self._allocator_entries(place)
            for place in places
        )

    def _step_into_own_code(self) -> bool:
        for _ in range(_MOST_STEPS):
            address = self._thread.registers().rip
            if self._is_own_code(address):
                return True
            # A system call could block, and would see the signal mask that we have set.
            if self._memory.read(address, 2) == _SYSCALL or not self._thread.step():
                return False
        return False

    def _is_own_code(self, address: int) -> bool:
        code = self._code_at(address)
        if code is None:
            return True
        if _SYSTEM_CODE.match(code.name):
            return False
        # Where program and allocator share a file, only the allocator's door is known to be safe.
        entries = self._allocator_entries(code)
        return not entries or address in entries

    def _allocator_entries(self, code: MappedRange) -> set[int]:
        if code.path not in self._entries:
            found = (find_symbol(self._memory, self._mappings, code.path, n) for n in _ENTRY_POINTS)
            self._entries[code.path] = {address for address in found if address}
        return self._entries[code.path]

    def _code_at(self, address: int) -> MappedRange | None:
        return next((code for code in self._code if code.start <= address < code.end), None)

    def _holds_loader_lock(self) -> bool:
        status = self._process.status(self._thread.id)
        inner_id = int(status.get("NSpid", status["Pid"]).split()[-1])
        return any(o == inner_id for _, o in loader_lock_owners(self._memory, self._mappings))

    def _is_in_signal_handler(self, registers: Registers) -> bool:
        """A handler runs with its signal blocked, and will return to libc's sigreturn."""
        if not self._thread.signal_mask() & int(self._process.status()["SigCgt"], 16):
            return False
        stack = self._memory.read(registers.rsp & ~7, _STACK_SEARCHED)
        libc = [
            code for code in self._code if _SYSTEM_CODE.match(code.name) and code.path[0] == "/"
        ]
        return any(
            self._memory.read(word, len(_SIGRETURN)) == _SIGRETURN
            for word in set(memoryview(stack).cast("Q"))
            if any(code.start <= word < code.end for code in libc)
        )
