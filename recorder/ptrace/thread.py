"""One x86-64 thread, held still by ptrace, which is given back exactly as it was found."""

import contextlib
import errno
import os
import signal
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from recorder._ffi import ffi
from recorder.errors import RecorderError

_CONT, _SINGLESTEP, _GETREGS, _SETREGS, _DETACH = 7, 9, 12, 13, 17
_GETREGSET, _SETREGSET, _SEIZE, _INTERRUPT = 0x4204, 0x4205, 0x4206, 0x4207
_GETSIGMASK, _SETSIGMASK = 0x420A, 0x420B
_NT_PRFPREG, _NT_X86_XSTATE = 2, 0x202
_LARGEST_VECTOR_STATE = 1 << 16
_WAIT_FOR_ANY_THREAD = 0x40000000
_REGISTERS = struct.Struct("<27q")

# What a system call leaves in rax when the kernel will run it again.
_RESTART_UNLESS_HANDLED = -514
_RESTARTS = (-512, -513, _RESTART_UNLESS_HANDLED, -516)
# The calls that a mere stop fails with EINTR: epoll, sigtimedwait, semaphores, asynchronous I/O,
# and sockets with a timeout.
_FAILED_BY_A_STOP = {232, 281, 441, 128, 65, 220, 208, 426}
_FAILED_BY_A_STOP |= {0, 1, 19, 20, 43, 44, 45, 46, 47, 288, 299, 307}

# The kernel resets the handler of a fault's signal if it finds that signal blocked.
_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP)
# A thread in glibc's setuid waits for all others to take this one, with a lock that we need.
_SIGSETXID = 33
_HELD_SIGNALS = (1 << 64) - 1 - sum(1 << n - 1 for n in (*_FAULTS, signal.SIGSYS, _SIGSETXID))

_libc = ffi.dlopen(None)


class Registers(NamedTuple):
    """The kernel's `user_regs_struct`."""

    r15: int
    r14: int
    r13: int
    r12: int
    rbp: int
    rbx: int
    r11: int
    r10: int
    r9: int
    r8: int
    rax: int
    rcx: int
    rdx: int
    rsi: int
    rdi: int
    orig_rax: int
    rip: int
    cs: int
    eflags: int
    rsp: int
    ss: int
    fs_base: int
    gs_base: int
    ds: int
    es: int
    fs: int
    gs: int

    @property
    def is_waiting(self) -> bool:
        """Whether the thread slept in a system call, to which it will return."""
        return self.orig_rax >= 0 and self.rax in _RESTARTS


class StoppedThread:
    """Every method raises ProcessLookupError once the thread has ended."""

    def __init__(self, thread_id: int) -> None:
        self.id = thread_id
        self.pending_signal = 0
        """A signal that the thread was about to take, and takes when it is let go."""

    def registers(self) -> Registers:
        buffer = ffi.new("char[]", _REGISTERS.size)
        self._request(_GETREGS, 0, buffer)
        return Registers(*_REGISTERS.unpack(ffi.buffer(buffer)))

    def set_registers(self, registers: Registers) -> None:
        self._request(_SETREGS, 0, ffi.from_buffer(_REGISTERS.pack(*registers)))

    def signal_mask(self) -> int:
        mask = ffi.new("uint64_t *")
        self._request(_GETSIGMASK, 8, mask)
        return int(mask[0])

    @contextlib.contextmanager
    def signals_held(self) -> Iterator[None]:
        """Signals wait, so that no handler runs on top of what we make the thread do."""
        before = self.signal_mask()
        self._request(_SETSIGMASK, 8, ffi.new("uint64_t *", _HELD_SIGNALS))
        try:
            yield
        finally:
            self._request(_SETSIGMASK, 8, ffi.new("uint64_t *", before))

    @contextlib.contextmanager
    def state_kept(self) -> Iterator[Registers]:
        """Restores all registers afterwards. The kernel then restarts an interrupted call."""
        registers = self.registers()
        state = ffi.new("char[]", _LARGEST_VECTOR_STATE)
        span = ffi.new("uintptr_t[]", [int(ffi.cast("uintptr_t", state)), len(state)])
        try:
            kind = _NT_X86_XSTATE
            self._request(_GETREGSET, kind, span)
        except OSError:  # A processor without XSAVE.
            kind = _NT_PRFPREG
            self._request(_GETREGSET, kind, span)
        try:
            yield registers
        finally:
            self.set_registers(registers)
            self._request(_SETREGSET, kind, span)

    def step(self) -> bool:
        """Runs one instruction. False if a signal came instead."""
        self._request(_SINGLESTEP)
        if (number := self._wait()) != signal.SIGTRAP:
            self.pending_signal = number
        return number == signal.SIGTRAP

    def run_until_return(self) -> Registers:
        """Runs a function whose return address is 0, up to the fault that this causes."""
        number = 0
        while True:
            self._request(_CONT, 0, number if number == _SIGSETXID else 0)
            number = self._wait()
            if number == signal.SIGSTOP:
                self.pending_signal = number
            elif number not in (0, _SIGSETXID):
                registers = self.registers()
                if number == signal.SIGSEGV and registers.rip == 0:
                    return registers
                name = signal.Signals(number).name
                raise RecorderError(f"loading the agent raised {name}, and was abandoned")

    def _stop(self) -> None:
        self._request(_INTERRUPT)
        self.pending_signal = self._wait()
        registers = self.registers()
        if registers.orig_rax in _FAILED_BY_A_STOP and registers.rax == -errno.EINTR:
            self.set_registers(registers._replace(rax=_RESTART_UNLESS_HANDLED))

    def _wait(self) -> int:
        """The signal at which the thread stopped, or 0 for a stop that delivers none."""
        status = os.waitpid(self.id, _WAIT_FOR_ANY_THREAD)[1]
        if not os.WIFSTOPPED(status):
            raise ProcessLookupError
        return 0 if status >> 16 else os.WSTOPSIG(status)

    def _request(self, request: int, address: int = 0, data: Any = 0) -> None:
        arguments = (ffi.cast("long", self.id), ffi.cast("long", address), ffi.cast("void *", data))
        if _libc.ptrace(request, *arguments) == -1:
            raise OSError(ffi.errno, os.strerror(ffi.errno))


@contextlib.contextmanager
def stopped(thread_id: int) -> Iterator[StoppedThread]:
    """Stops one thread, with no signal. The others run on, and so release the locks they hold."""
    thread = StoppedThread(thread_id)
    thread._request(_SEIZE)
    try:
        thread._stop()
        yield thread
    finally:
        with contextlib.suppress(ProcessLookupError):
            thread._request(_DETACH, 0, thread.pending_signal)
